"""Usage: probed_policy.py CASE. A toy policy on openpi's wire, whose faults only the deep probes show."""

import asyncio
import sys
from typing import Any

import numpy as np
from openpi_client import msgpack_numpy
from websockets.asyncio.server import ServerConnection, serve

CASE = sys.argv[1]
levels: list[float] = []
random = np.random.default_rng(1)


def infer(observation: dict[str, Any]) -> Any:
    views = ["observation/image"] if CASE == "wrist-ignored" else ["observation/image", "observation/wrist_image"]
    levels.append(sum(observation[key].mean() for key in views) / 510)
    level = np.mean(levels) if CASE == "remembers" else levels[-1]
    chunk = np.linspace(0.1, 1, 10)[:, None] * np.sin(level + np.arange(7)) / 2
    return chunk + random.normal(0, 0.2 if CASE == "samples" else 0, chunk.shape)


async def talk(socket: ServerConnection) -> None:
    await socket.send(msgpack_numpy.packb({}))
    async for frame in socket:
        actions = infer(msgpack_numpy.unpackb(frame)) if len(frame) > 1 else None
        if actions is None:
            await socket.send("Traceback (most recent call last):\nValueError: the frame is malformed")
            await socket.close(1011)
            return
        await socket.send(msgpack_numpy.packb({"actions": actions, "server_timing": {"infer_ms": 1.0}}))


async def main() -> None:
    limit = 2**20 if CASE == "default-max-size" else None
    async with serve(talk, "127.0.0.1", 0, compression=None, max_size=limit) as server:
        print(f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}", flush=True)
        await server.serve_forever()


asyncio.run(main())
