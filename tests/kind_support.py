"""A user with Podman, in a network namespace from which no registry, and nothing else, can be reached."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from support import LIMIT, ROOT, User

from conformance.kube.polling import poll
from conformance.programs.prepare import prepare
from conformance.providers.kind.images import prepare_images
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

KIND = ("--provider", "kind", "--images", "local")
HEADLINES = ["suspend.no-pods", "adapter.inject", "gang.min-member"]


def only(*ids):
    return [word for id in ids for word in ("--only", id)]


def require(*programs):
    lacking = [name for name in programs if not shutil.which(name)] + (["root"] if os.geteuid() else [])
    if lacking:
        give_up = pytest.fail if os.environ.get("CONFORMANCE_REQUIRE_KIND") else pytest.skip
        give_up(f"it needs {', '.join(lacking)}: see tools/install_podman.sh")


class SealedUser(User):
    def __init__(self, folder, state, holder):
        super().__init__(folder, state)
        self._enter = ("nsenter", f"--net=/proc/{holder}/ns/net", str(ROOT / "tools" / "sealed.sh"))
        self.env["CONFORMANCE_SEALED"] = "1"
        prepare(resolve(StackFile(provider="kind")))  # for the runs whose node image is not assembled
        plan = resolve(StackFile(provider="kind", images="local"))
        self.prepared = prepare(plan)
        self.images = prepare_images(plan, self.prepared)

    def spawn(self, *argv, **options):
        return super().spawn(*self._enter, *argv, **options)

    def call(self, *argv, text=None):
        words = [*self._enter, *map(str, argv)]
        done = subprocess.run(words, input=text, env=self.env, capture_output=True, text=True, timeout=LIMIT)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def clusters(self):
        return set(self.call(self.images.kind, "get", "clusters").split())


class Kubectl:
    def __init__(self, user, kubeconfig):
        self.user = user
        self.kubeconfig = kubeconfig
        self.program = user.prepared["kubernetes"].programs["kubectl"]

    def __call__(self, *words, text=None):
        flags = (f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.user.folder / 'kubectl'}")
        return self.user.call(self.program, *flags, *words, text=text)

    def apply(self, *manifests):
        self("apply", "--filename=-", text=yaml.safe_dump_all(manifests))

    def items(self, kinds, *flags):
        return json.loads(self("get", kinds, "--all-namespaces", "--output=json", *flags))["items"]


@contextlib.contextmanager
def sealed_user(folder):
    require("podman", "mmdebstrap", "nsenter", "ip")
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        tempfile.TemporaryDirectory(prefix="bc-", dir="/tmp") as state,
        subprocess.Popen(["unshare", "--net", *waiting], stdin=subprocess.PIPE) as holder,
    ):
        assert poll(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net"), 30)
        user = SealedUser(folder, Path(state), holder.pid)
        try:
            yield user
        finally:
            for started in user._started:
                started.process.kill()
                started.process.wait()
            user.command("down")
            user.end_all()
