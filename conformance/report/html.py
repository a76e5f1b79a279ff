"""One self-contained page for a run or a matrix."""

import base64
import hashlib
import json
from pathlib import Path

from conformance.report.reading import AnyReport

_PARTS = Path(__file__).with_name("page")
STYLE = _PARTS / "page.css"


def page(report: AnyReport) -> str:
    """The report goes in as data, and the script puts it on the page as text alone."""
    script, style = (_PARTS / "page.js").read_text(), STYLE.read_text()
    data = json.dumps(report.model_dump(mode="json"), separators=(",", ":")).replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Batch conformance: {report.verdict}</title>
<style>{style}</style>
<main></main>
<dialog></dialog>
<noscript>The verdict is {report.verdict}. The rest of this page needs JavaScript.</noscript>
<script type="application/json" id="report">{data}</script>
<script>{script}</script>
</html>
"""
