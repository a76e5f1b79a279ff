"""Versions as people write them, and ranges of them."""

import re
from typing import Annotated

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion
from pydantic import AfterValidator

from conformance.inputs.models import Text

_VERSION = re.compile(r"v?(\d+\.\d+(\.\d+)?([-+][0-9A-Za-z.+-]+)?)")
# What Go makes up for a commit that has no tag.
_PSEUDO = re.compile(r"\d{14}-[0-9a-f]{12}")


def normalised(text: str) -> str:
    """A version with its `v`. Anything else, such as a branch, stays as it is."""
    match = _VERSION.fullmatch(text)
    return f"v{match[1]}" if match else text


def is_version(text: str) -> bool:
    return bool(_VERSION.fullmatch(text))


def is_release(version: str | None) -> bool:
    return bool(version and is_version(version) and not _PSEUDO.search(version))


def _specifiers(text: str) -> str:
    """`1.30` alone means every 1.30.x, and a leading `v` means nothing."""
    clauses = []
    for clause in text.split(","):
        clause = re.sub(r"v(?=\d)", "", clause.replace(" ", ""))
        if clause[:1].isdigit():
            clause = f"=={clause}.*" if re.fullmatch(r"\d+\.\d+", clause) else f"=={clause}"
        clauses.append(clause)
    try:
        SpecifierSet(",".join(clauses))
    except InvalidSpecifier:
        raise ValueError(f"{text!r} is not a range of versions; write it like '>=0.8.0, <0.9'") from None
    return ",".join(clauses)


Specifiers = Annotated[Text, AfterValidator(_specifiers)]


def within(version: str | None, specifiers: str) -> bool:
    """What is not a release is within every range."""
    try:
        return not is_release(version) or SpecifierSet(specifiers).contains(str(version)[1:], prereleases=True)
    except InvalidVersion:
        return False
