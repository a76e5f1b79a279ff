"""Allure results, made from the report so that they agree with it and are as clean."""

import hashlib
import html
import json
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from conformance.judging.results import Outcome, Result
from conformance.report.model import Report
from conformance.requirements import MUST

_STATUS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.ERROR: "broken"}


def allure_files(report: Report, folder: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each file. `folder` is the report's, which has the histories."""
    for result in report.results:
        id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{report.started}/{result.name}"))
        attachments = {"Timeline.txt": "\n".join(result.timeline), "Controller errors.txt": "\n".join(result.log_lines)}
        history = (folder / (result.history or "")).resolve()
        if history.is_file() and history.is_relative_to(folder.resolve()):
            attachments["History.json"] = history.read_text()
        listed = []
        for number, (name, text) in enumerate(item for item in attachments.items() if item[1]):
            stem, _, extension = name.partition(".")
            source = f"{id}-{number}-attachment.{extension}"
            listed.append(
                {"name": stem, "source": source, "type": "text/plain" if extension == "txt" else "application/json"}
            )
            yield source, text
        yield f"{id}-result.json", json.dumps(_result(report, result) | {"uuid": id, "attachments": listed})
    yield "environment.properties", "".join(f"{info.name}={info.shown_version}\n" for info in report.components)


def _result(report: Report, result: Result) -> dict[str, Any]:
    known = next((entry for entry in report.known_failures if entry.id == result.known_failure), None)
    status = _STATUS.get(result.outcome, "failed" if known and report.strict else "skipped")
    start = int(datetime.fromisoformat(report.started).timestamp() * 1000)
    area = result.id.partition(".")[0]
    labels = [("parentSuite", area), ("suite", result.id), ("feature", area), ("story", result.id)]
    labels += [
        ("severity", "critical" if result.level == MUST else "minor"),
        ("tag", result.level),
        ("tag", result.outcome),
    ]
    parameters = {"job": result.job, "gang scheduler": result.gang_scheduler, "case": result.case}
    promise = next((info.text for info in report.requirements if info.id == result.id), "")
    sources = [url for info in report.requirements if info.id == result.id for url in info.sources]
    links = [{"type": "link", "name": "source", "url": url} for url in sources if url.startswith("https://")]
    if known and known.safe_link:
        links.insert(0, {"type": "issue", "name": known.id, "url": known.safe_link})
    return {
        "historyId": hashlib.sha256(result.name.encode()).hexdigest(),
        "name": result.name,
        "fullName": result.name,
        "descriptionHtml": html.escape(promise),
        "status": status,
        "statusDetails": {"message": result.message, "trace": result.repeat or "", "known": bool(known)},
        "stage": "finished",
        "start": start,
        "stop": start + int(result.seconds * 1000),
        "labels": [{"name": name, "value": value} for name, value in labels],
        "parameters": [{"name": name, "value": value} for name, value in parameters.items() if value],
        "links": links,
        "steps": [{"name": f"The test {step}", "status": "passed", "stage": "finished"} for step in result.steps],
    }
