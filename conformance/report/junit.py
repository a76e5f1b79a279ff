"""JUnit XML, made from the report so that the two cannot disagree."""

import re
from xml.etree import ElementTree

from conformance.judging.results import Outcome, Result
from conformance.report.model import Report

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _element_for(result: Result, strict: bool) -> str | None:
    if result.outcome == Outcome.KNOWN_FAILURE:
        return "failure" if strict else "skipped"
    return {Outcome.PASSED: None, Outcome.FAILED: "failure", Outcome.ERROR: "error"}.get(result.outcome, "skipped")


def junit(report: Report, strict: bool) -> str:
    suite = ElementTree.Element("testsuite", name="batch-conformance", time=f"{report.seconds:.3f}")
    for result in report.results:
        attributes = {"classname": result.id.partition(".")[0], "name": result.name, "time": f"{result.seconds:.3f}"}
        case = ElementTree.SubElement(suite, "testcase", attributes)
        if tag := _element_for(result, strict):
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
