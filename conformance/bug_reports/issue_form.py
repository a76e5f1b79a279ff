"""A bug report in Markdown, under the headings of its project's issue template."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from conformance.bug_reports.script import CONFIG, SCRIPT

REPORT = "report.md"
_HAPPENED, _EXPECTED, _HOW, _ELSE, _ENVIRONMENT = "happened", "expected", "how", "anything_else", "environment"
_OF_KUBERNETES = {
    "What happened": [_HAPPENED],
    "What you expected to happen": [_EXPECTED],
    "How to reproduce it (as minimally and precisely as possible)": [_HOW],
    "Anything else we need to know?": [_ELSE],
    "Environment": [_ENVIRONMENT],
}
_OF_TRAINER = {
    "What happened?": [_HAPPENED, _HOW, _ELSE],
    "What did you expect to happen?": [_EXPECTED],
    "Environment": [_ENVIRONMENT],
}
_OF_KUBERAY = {
    "Environment": [_ENVIRONMENT],
    "What happened + What you expected to happen": [_HAPPENED, _EXPECTED],
    "Reproduction script": [_HOW],
    "Anything else": [_ELSE],
}
# A project that has no template gets that of Kubernetes.
_HEADINGS = {"trainer": _OF_TRAINER, "training-operator": _OF_TRAINER, "kuberay": _OF_KUBERAY}
_PRIVATE_CHANNELS = dict.fromkeys(["kubernetes", "kueue", "jobset", "lws"], "https://kubernetes.io/security/")
_MARKUP = re.compile(r"[\\`*_\[\]<>@~&]")


@dataclass
class BugReport:
    """Each section is a list of paragraphs in Markdown."""

    title: str
    component: str | None
    happened: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    how: list[str] = field(default_factory=list)
    anything_else: list[str] = field(default_factory=list)
    environment: list[str] = field(default_factory=list)
    before_sending: list[str] = field(default_factory=list)
    """For whoever files it."""

    def as_markdown(self) -> str:
        paragraphs = [f"# {text(self.title)}", *(f"> {each}" for each in self.before_sending)]
        for heading, sections in _HEADINGS.get(self.component or "", _OF_KUBERNETES).items():
            paragraphs.append(f"## {heading}")
            for section in sections:
                paragraphs += filter(None, getattr(self, section))
        return "\n\n".join(paragraphs) + "\n"


def text(plain: str) -> str:
    """On one line, and with no markup or mention."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(plain.split()))


def block(lines: Iterable[str]) -> str:
    """In a fence that no line can close."""
    content = "\n".join(lines).rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}\n{content}\n{fence}" if content else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def promise(sentence: str, level: str, sources: Sequence[str]) -> list[str]:
    basis = "This is promised in:" if level == "MUST" else "No document promises all of this. The nearest sources are:"
    return [text(sentence), *([basis, bullets(sources)] if sources else [])]


def how_to_run_script(files: Mapping[str, str], folder: str = ".") -> list[str]:
    configured = f" Kueue must run with the settings in `{CONFIG}`." if CONFIG in files else ""
    return [
        f"Run the attached script against a throwaway cluster that has these controllers.{configured} It needs only "
        "kubectl, and exits 1 if the defect shows and 0 if it does not. Its steps and its check are at its top.",
        block([f"sh {folder}/{SCRIPT}"]),
    ]


def private_advice(component: str | None) -> str:
    channel = _PRIVATE_CHANNELS.get(component or "")
    where = f"through {channel}" if channel else "to the project's maintainers"
    return f"**Do not file this in public.** It lets a tenant run more than their quota. Send it privately {where}"
