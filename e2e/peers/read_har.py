"""Loads a HAR with haralyzer, and prints what it found as JSON."""

import base64
import json
import sys

import msgpack
from haralyzer import HarEntry, HarParser


def describe(entry: HarEntry) -> dict[str, object]:
    """Gives one entry's call, and the keys of its reply if that is msgpack."""
    response = entry.response
    keys: list[str] = []
    if response.mimeType == "application/msgpack":
        keys = list(msgpack.unpackb(base64.b64decode(response.text)))
    return {
        "method": entry.request.method,
        "url": entry.url,
        "status": entry.status,
        "year": entry.startTime.year,
        "keys": keys,
        "frames": len(entry.raw_entry.get("_webSocketMessages", [])),
    }


def main() -> None:
    """Reads the file that the first argument names."""
    parser = HarParser.from_file(sys.argv[1])
    entries = [describe(entry) for page in parser.pages for entry in page.entries]
    json.dump({"version": parser.version, "creator": parser.creator["name"], "entries": entries}, sys.stdout)


if __name__ == "__main__":
    main()
