"""A stack that starts from what an earlier one saved."""

import json
import zipfile

from conformance import locations

SUITE = """
    import json
    from pathlib import Path

    from conformance import requirement
    from conformance.kube.objects import NAMESPACE

    @requirement("own.runs", "A job runs.")
    def test_runs(scenario):
        scenario.submit().wait_running()
        client = scenario.workspace.client
        seen = {"uid": client.get(NAMESPACE, "kueue-system").uid, "token": client.endpoint.token}
        Path("seen.json").write_text(json.dumps(seen))
"""


def test_second_stack_has_the_first_ones_manifests_and_none_of_its_credentials(user):
    assert user.command("prepare").status == 0
    cache, suite = user.folder / "cache", user.write("suite/test_own.py", SUITE).parent
    cache.mkdir()
    for name in ("programs", "manifests"):
        (cache / name).symlink_to(locations.cache_dir() / name)

    def seen_by_a_run():
        run = user.run(f"--suite={suite}", "--only=own.*", CONFORMANCE_CACHE_DIR=str(cache))
        assert (run.status, run.outcomes()) == (0, {"passed"}), run.output
        return json.loads((user.folder / "seen.json").read_text())

    first, second = seen_by_a_run(), seen_by_a_run()
    assert first["uid"] == second["uid"]
    assert first["token"] != second["token"]
    (saved,) = cache.glob("states/*/*.zip")
    with zipfile.ZipFile(saved) as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    assert b"/registry/namespaces/kueue-system" in stored
    assert [each for each in (first["token"], "PRIVATE KEY", "/registry/secrets/") if each.encode() in stored] == []
