"""The forms of a report that programs read: JUnit XML and compact JSON."""

import re
from xml.etree import ElementTree

from conformance.judging.results import Outcome, Result
from conformance.report.model import Report
from conformance.report.reading import AnyReport

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_EVIDENCE: dict[str, object] = {"moments": [], "timeline": [], "log_lines": [], "steps": [], "timed_steps": []}
_EVIDENCE |= {"history": None, "started": None}
# Enough for the defect, what was expected and what was observed. A stack trace is cut.
_MESSAGE_LENGTH = 2000


def junit(report: Report, strict: bool) -> str:
    """Made from the report, so that the two cannot disagree."""
    tags = {Outcome.PASSED: None, Outcome.FAILED: "failure", Outcome.ERROR: "error"}
    tags[Outcome.KNOWN_FAILURE] = "failure" if strict else "skipped"
    suite = ElementTree.Element("testsuite", name="batch-conformance", time=f"{report.seconds:.3f}")
    for result in report.results:
        attributes = {"classname": result.id.partition(".")[0], "name": result.name, "time": f"{result.seconds:.3f}"}
        case = ElementTree.SubElement(suite, "testcase", attributes)
        tag = tags.get(result.outcome, "skipped")
        if tag:
            detail = ElementTree.SubElement(case, tag, type=result.outcome, message=result.message)
            detail.text = "\n".join([result.message, *result.timeline, *result.log_lines, result.repeat or ""]).strip()
    for number, error in enumerate(report.errors, 1):
        case = ElementTree.SubElement(suite, "testcase", classname="harness", name=f"error-{number}")
        ElementTree.SubElement(case, "error", message=error)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))


def compact(report: AnyReport) -> str:
    """Without timelines and log lines, and so small enough to commit."""
    if isinstance(report, Report):
        report = report.model_copy(update={"results": _short(report.results), "files": []})
    else:
        cells = []
        for cell in report.cells:
            # Reading restores a result's command from its cell's. The cells' own pages do not come along.
            details = [result.model_copy(update={"repeat": None}) for result in _short(cell.details)]
            cells.append(cell.model_copy(update={"details": details, "page": None}))
        report = report.model_copy(update={"cells": cells})
    # It may be printed, and a CI runner takes `##[` for a command wherever it stands.
    return report.model_dump_json(indent=1, exclude_defaults=True).replace("##", "#\\u0023") + "\n"


def _short(results: list[Result]) -> list[Result]:
    shortened = []
    for result in results:
        message = result.message[:_MESSAGE_LENGTH] + (" [cut]" if len(result.message) > _MESSAGE_LENGTH else "")
        shortened.append(result.model_copy(update=_EVIDENCE | {"message": message}))
    return shortened
