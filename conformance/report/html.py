"""The self-contained page of each command, from the templates in page/."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from conformance.report.coverage import Coverage
from conformance.report.headline import (
    RANKING_HEAD,
    defects_absent,
    headline,
    laws_not_shown,
    new_failures,
    rankings,
    verdict_in_words,
    why_both,
)
from conformance.report.model import Report
from conformance.report.prose import pieces
from conformance.report.reading import AnyReport

_PARTS = Path(__file__).with_name("page")
# Each uses only those before it.
_BASIC_SCRIPTS = ("copy", "elements", "results", "address", "filters", "keyboard", "repeat")
_SCRIPTS = (*_BASIC_SCRIPTS, "summary", "ranking", "grid", "test", "main")


def render(template: str, scripts: Sequence[str] = ("copy",), **values: object) -> str:
    """Every value is escaped, unless the template says that it is safe."""
    import jinja2  # every worker imports this module, and none renders a page

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PARTS), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["pieces"] = pieces
    script = "".join((_PARTS / f"{name}.js").read_text(encoding="utf-8") for name in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(values, script=script, script_digest=digest) + "\n"


def _conclusions(report: AnyReport) -> dict[str, object]:
    """What the page says as the other forms do, and so does not work out again."""
    found: dict[str, object] = {"headline": vars(headline(report)), "verdict": verdict_in_words(report)}
    found["whyBoth"] = why_both(report)
    found["absent"] = [entry.id for entry in defects_absent(report)]
    found["defects"] = {
        entry.id: {"standing": entry.standing, "absence": entry.absence, "whatToDo": entry.what_to_do}
        for entry in report.known_failures
    }
    if isinstance(report, Report):
        new = [result.name for result in new_failures(report)]
        found["coverage"] = _coverage(report.coverage) if report.coverage else None
        return found | {"newFailures": new, "lawsNotShown": laws_not_shown(report)}
    order = [standing.cell for standings in rankings(report).values() for standing in standings]
    return found | {"ranking": {"head": RANKING_HEAD, "order": order}}


def _coverage(coverage: Coverage) -> dict[str, object]:
    components = []
    for component in coverage.components:
        rows = [[each.name, each.share, str(each.covered), str(each.statements)] for each in component.packages]
        components.append({"summary": component.summary, "rows": rows})
    return {"components": components, "gaps": coverage.gaps, "changed": coverage.changed_code}


def page(report: AnyReport) -> str:
    """Of a run or a matrix. The report goes in as data, and the script puts it on the page as text alone."""
    content = {"report": report.model_dump(mode="json"), "conclusions": _conclusions(report)}
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c").replace("##", "#\\u0023")
    return render("run.html", _SCRIPTS, headline=headline(report), verdict=report.verdict, data=data)
