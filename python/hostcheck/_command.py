"""Starts the command, and reads what it leaves."""

import json
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import IO, Any

from hostcheck._inputs import path_of
from hostcheck._report import Report

_TOKEN_VARIABLE = "HOSTCHECK_PYTHON_TOKEN"


def program() -> str:
    """The command that was installed with this module, whatever the PATH."""
    for file in metadata.files("model-hostcheck") or []:
        if file.name in ("hostcheck", "hostcheck.exe"):
            return str(file.locate())
    raise FileNotFoundError("the hostcheck command is missing from this installation: install the wheel again")


class Command:
    """One run of the command, with a folder for its files."""

    def __init__(self, folder: Path, options: Mapping[str, Any]) -> None:
        self._folder = folder
        self._environment = dict(os.environ)
        options = {name: value for name, value in options.items() if value is not None}
        # A token in the arguments would show in the list of processes.
        if "token" in options:
            self._environment[_TOKEN_VARIABLE] = options.pop("token")
            options["token_env"] = _TOKEN_VARIABLE
        self._markdown = Path(options.setdefault("markdown", folder / "report.md"))
        self._flags = [flag for name, value in options.items() for flag in self._flags_of(name, value)]

    def _flags_of(self, name: str, value: Any) -> Iterator[str]:
        flag = "--" + name.rstrip("_").replace("_", "-")
        if isinstance(value, bool):
            yield f"{flag}={str(value).lower()}"
        elif isinstance(value, bytes | Mapping):
            yield f"{flag}={path_of(value, self._folder / name)}"
        elif not isinstance(value, list | tuple):
            yield f"{flag}={value}"
        elif all(isinstance(item, int) for item in value):
            yield f"{flag}={','.join(map(str, value))}"
        else:
            for n, item in enumerate(value, 1):
                yield f"{flag}={path_of(item, self._folder / f'{name}-{n}')}"

    def start(self, verb: Sequence[str], operands: Sequence[str], stdin: int, stderr: int | IO[bytes]) -> None:
        arguments = [program(), *verb, "--json", *self._flags, "--", *operands]
        with open(self._folder / "report.json", "wb") as stdout:
            # In a session of its own, a terminal's Ctrl-C reaches it once, through wait.
            self.process = subprocess.Popen(
                arguments, stdin=stdin, stdout=stdout, stderr=stderr, env=self._environment, start_new_session=True
            )

    def wait(self) -> None:
        """Waits for the end. An interrupt is passed on, so that the run closes its session on the host."""
        try:
            self.process.wait()
        except KeyboardInterrupt:
            self.process.send_signal(signal.SIGTERM)
            self.wait()
            raise

    def report(self, complaint: str) -> Report:
        """Reads the report. Misuse leaves none, and raises with what the command said."""
        text = (self._folder / "report.json").read_bytes()
        if not text:
            raise ValueError(complaint.strip() or f"hostcheck ended with status {self.process.returncode}")
        markdown = self._markdown.read_text(encoding="utf-8") if self._markdown.is_file() else ""
        return Report(json.loads(text), markdown)
