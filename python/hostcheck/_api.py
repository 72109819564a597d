"""The three ways to get a report."""

import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hostcheck._command import Command
from hostcheck._inputs import Input, path_of
from hostcheck._report import Report


def check(inputs: Input | Sequence[Input], **options: Any) -> Report:
    """Judges saved messages. A str is a path: give a message's text as bytes."""
    values: Sequence[Any] = inputs if isinstance(inputs, list | tuple) else [inputs]
    with TemporaryDirectory(prefix="hostcheck-") as folder:
        paths = [path_of(value, Path(folder, f"input-{n}")) for n, value in enumerate(values, 1)]
        return _run(Path(folder), paths, options)


def check_host(url: str, *, token: str | None = None, wait: float | None = None, **options: Any) -> Report:
    """Checks a running server. wait is how many seconds it may take to come up and load its model."""
    options |= {"url": url, "token": token, "wait": f"{wait:f}s" if wait else None}
    with TemporaryDirectory(prefix="hostcheck-") as folder:
        return _run(Path(folder), [], options)


def _run(folder: Path, paths: Sequence[str], options: dict[str, Any]) -> Report:
    command, log = Command(folder, options), folder / "stderr"
    with open(log, "wb") as stderr:
        command.start([], paths, subprocess.DEVNULL, stderr)
    command.wait()
    return command.report(log.read_text(encoding="utf-8"))


@dataclass
class Watch:
    """Where a client connects to be watched."""

    url: str
    host: str
    port: int
    _report: Report | None = None

    @property
    def report(self) -> Report:
        """The verdict on both ends."""
        if self._report is None:
            raise RuntimeError("the report is made when the with block ends")
        return self._report


# hostcheck runs this in a client's place. It tells the address, and lasts until its input is closed.
_MARK = "hostcheck-address"
_STAND_IN = f"""
import os, sys
print("\\n{_MARK}", *(os.environ["HOSTCHECK_" + name] for name in ("URL", "HOST", "PORT")), flush=True)
sys.stdin.read()
"""


@contextmanager
def watch(url: str | None = None, **options: Any) -> Iterator[Watch]:
    """Stands between a client and the server at url. With none, the reference host answers."""
    with TemporaryDirectory(prefix="hostcheck-") as folder:
        command = Command(Path(folder), {"port": 0, **options, "url": url})
        command.start(["watch"], [sys.executable, "-c", _STAND_IN], subprocess.PIPE, subprocess.PIPE)
        stdin, stderr = command.process.stdin, command.process.stderr
        assert stdin and stderr
        with stderr:
            said = ""
            for line in map(bytes.decode, stderr):
                if line.startswith(_MARK):
                    break
                said += line
            else:
                command.wait()
                raise ValueError(said.strip())
            _, address, host, port = line.split()
            watched = Watch(address, host, int(port))
            # A full pipe would hold the command up.
            drain = threading.Thread(target=stderr.read, daemon=True)
            drain.start()
            try:
                yield watched
            finally:
                stdin.close()
                command.wait()
                drain.join()
                watched._report = command.report(said)
