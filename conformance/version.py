"""The harness's own release."""

import importlib.metadata


def name_and_version() -> str:
    return f"batch-conformance {importlib.metadata.version('batch-conformance')}"
