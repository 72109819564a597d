"""Turns Python's values into the files that the command reads."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgpack

Input = str | os.PathLike[str] | bytes | bytearray | memoryview | Mapping[Any, Any]
"""A path, the bytes of a message, or a message as a dict, which may hold numpy arrays."""


def path_of(value: Input, place: Path) -> str:
    """Gives the path of an input. One that is no file yet is written to place."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        value = _encode(dict(value))
    if not isinstance(value, bytes | bytearray | memoryview):
        raise TypeError(f"an input is a path, bytes or a dict, not {type(value).__name__}")
    place.write_bytes(value)
    return str(place)


def _encode(message: dict[Any, Any]) -> bytes:
    """Prints plain values, so that no wire format is judged which the caller did not choose. Arrays are packed."""
    try:
        return repr(json.loads(json.dumps(message))).encode()
    except TypeError:
        return msgpack.packb(message, default=_pack_numpy)


def _pack_numpy(value: Any) -> dict[bytes, Any]:
    """Packs an array or a scalar in the form that policy servers take."""
    if not (hasattr(value, "tobytes") and hasattr(value, "dtype")):
        raise TypeError(f"a message cannot hold a {type(value).__name__}: convert it to a numpy array or a list")
    if type(value).__name__ != "ndarray" and value.shape == ():
        return {b"__npgeneric__": True, b"data": value.item(), b"dtype": value.dtype.str}
    return {b"__ndarray__": True, b"data": value.tobytes(), b"dtype": value.dtype.str, b"shape": value.shape}
