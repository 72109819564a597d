"""Usage: robot_server.py CASE. Toy policies on openpi's wire and its relatives, packed by the stock client's codec."""

import asyncio
import contextlib
import sys
import time
import traceback
from typing import Any

import msgpack
import numpy as np
from openpi_client import msgpack_numpy
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

Message = dict[str, Any]

CASE = sys.argv[1]
# What a reply holds beside its actions.
EXTRAS: dict[str, Any] = {
    "sound-extras": [np.float32(1), np.zeros((12, 2)), "text", msgpack.ExtType(5, b"x"), msgpack.Timestamp(1, 5)],
    "short-extra": np.zeros(8),
    "no-axis": {"value": np.array(0.5)},
    "mixed-keys": {"a": 1, b"b": 2},
    "scalar-without-dtype": {b"__npgeneric__": True, b"data": 0.5},
    "scalar-overflows": {b"__npgeneric__": True, b"data": 300, b"dtype": "|u1"},
    "short-bytes": {b"__ndarray__": True, b"data": b"1234", b"dtype": "<f8", b"shape": [10]},
    "reserved-ext": msgpack.ExtType(99, b"x"),
}
# The seconds of the first inference. Only "thinks" spends them off the event loop.
FIRST_INFERENCE = {"compiles": 45, "compiles-briefly": 25, "thinks": 45}
inferences = 0


def infer(observation: Message) -> Message:
    global inferences
    inferences += 1
    if inferences == 1:
        time.sleep(FIRST_INFERENCE.get(CASE, 0))
    if CASE == "never-suited":
        raise ValueError("unknown robot")
    state = observation["joints" if CASE == "own-keys" else "observation/state"]
    if CASE == "own-state":
        state = state - np.zeros(14)
    chunk = np.linspace(0.1, 1, 10)[:, None] * np.cos(state[:7] + np.arange(7))
    if CASE in ("behavior", "singular"):
        return {"action": chunk[0] if CASE == "behavior" else chunk}
    return {"actions": chunk, "extra": EXTRAS.get(CASE)}


async def answer(frame: str | bytes) -> bytes:
    observation = msgpack_numpy.unpackb(frame)
    reply = await asyncio.to_thread(infer, observation) if CASE == "thinks" else infer(observation)
    packed: bytes = msgpack_numpy.packb(reply | {"server_timing": {"infer_ms": 1.0}})
    return packed.replace(b"\xd4\x63x", b"\xd4\xfex")  # Python will not pack the type -2


async def serve_policy(socket: ServerConnection) -> None:
    await asyncio.sleep(4 if CASE == "slow-start" else 0)
    await socket.send(msgpack_numpy.packb({}))
    async for frame in socket:
        try:
            reply = await answer(frame)
        except Exception:
            await socket.send(traceback.format_exc())
            await socket.close(1011, "Internal server error. Traceback included in previous frame.")
            return
        await socket.send(reply)


async def serve_vla_eval(socket: ServerConnection) -> None:
    async for frame in socket:
        message = msgpack.unpackb(frame)
        if message["type"] == "hello":
            await socket.send(msgpack.packb(message | {"payload": {"protocol_version": 1}, "timestamp": time.time()}))


async def talk(socket: ServerConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        await (serve_vla_eval if CASE == "vla-eval" else serve_policy)(socket)


def gate(socket: ServerConnection, request: Request) -> Response | None:
    if request.path == "/healthz":
        return socket.respond(200, "OK\n")
    if request.headers.get("Authorization") != ("Api-Key example-key" if CASE == "api-key" else None):
        return socket.respond(401, "")
    return None


async def main() -> None:
    limit = 100_000 if CASE == "small-max-size" else None
    async with serve(talk, "127.0.0.1", 0, compression=None, max_size=limit, process_request=gate) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


asyncio.run(main())
