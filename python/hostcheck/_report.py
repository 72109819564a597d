"""The report, as Python prints it."""

from collections.abc import Iterator
from typing import Any


class Report(str):
    """A verdict. data is the command's whole JSON report.

    It is the text of what was found, since pytest cuts any other message of an
    assert short. It is true only when it is ok.
    """

    data: dict[str, Any]
    _markdown: str

    def __new__(cls, data: dict[str, Any], markdown: str = "") -> "Report":
        report = super().__new__(cls, "\n".join(_printable(line) for line in _lines(data)))
        report.data, report._markdown = data, markdown
        return report

    def __reduce__(self) -> tuple[type["Report"], tuple[dict[str, Any], str]]:
        return Report, (self.data, self._markdown)

    @property
    def ok(self) -> bool:
        """Whether the command's exit status was 0."""
        return self.data["ok"]

    @property
    def error(self) -> str | None:
        """Why hostcheck could not carry out the run. It is never the server's failure."""
        return self.data.get("error")

    @property
    def checks(self) -> dict[str, dict[str, Any]]:
        """Each check's result, by its id."""
        return {check["id"]: check for check in self.data["checks"]}

    @property
    def advice(self) -> list[dict[str, Any]]:
        """The probable mistakes."""
        return self.data["advice"]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str | None:
        return self._markdown or None


def _lines(data: dict[str, Any]) -> Iterator[str]:
    verdict = "ERROR" if data.get("error") else "PASS" if data["ok"] else "FAIL"
    counts = "{fail} failed, {warn} warned, {pass} passed, {skipped} not checked".format_map(data["summary"])
    yield f"{verdict}: {data['contract']}, {counts}"
    if data.get("error"):
        yield data["error"]
    for check in data["checks"]:
        if check["status"] in ("fail", "warn"):
            for finding in check["findings"]:
                yield from _finding(finding["level"].upper(), check, finding)
    for advice in data["advice"]:
        yield from _finding("ADVICE", advice, advice)
    for note in data.get("notes", []):
        yield f"NOTE {note}"


def _finding(word: str, check: dict[str, Any], finding: dict[str, Any]) -> Iterator[str]:
    party = " (client)" if check.get("party") == "client" else ""
    yield f"{word} {check['id']}{party}: {finding['message']}"
    if finding.get("source"):
        yield f"     In {finding['source']}"
    if finding.get("fix"):
        yield f"     Fix: {finding['fix']}"


def _printable(line: str) -> str:
    """Spells out the characters of a host's text that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
