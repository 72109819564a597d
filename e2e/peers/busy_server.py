"""Usage: busy_server.py KIND. An openpi server for long runs, on a free port. Its actions follow the state.

instant: answers at once. thinks: takes 2 ms. racy: the same, with the state in a variable that all clients share.
keepalive: takes 60 ms, and drops a client that leaves a ping unanswered for 0.3 s.
"""

import asyncio
import sys

import numpy as np
from openpi_client import msgpack_numpy
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

KIND = sys.argv[1]
THINK_S = {"instant": 0, "thinks": 0.002, "racy": 0.002, "keepalive": 0.06}[KIND]
REACH = np.outer(np.linspace(0.01, 0.1, 10), np.linspace(0.5, 1, 7))
shared = {}


async def handle(connection: ServerConnection) -> None:
    packer = msgpack_numpy.Packer()
    inputs = shared if KIND == "racy" else {}
    try:
        await connection.send(packer.pack({}))
        async for frame in connection:
            inputs["state"] = msgpack_numpy.unpackb(frame)["observation/state"]
            if THINK_S:
                await asyncio.sleep(THINK_S)
            actions = (REACH + inputs["state"][:7]).astype(np.float32)
            await connection.send(packer.pack({"actions": actions, "server_timing": {"infer_ms": 1000 * THINK_S}}))
    except ConnectionClosed:
        pass


async def main() -> None:
    interval, timeout = (0.05, 0.3) if KIND == "keepalive" else (20, 20)
    async with serve(
        handle, "127.0.0.1", 0, compression=None, max_size=None, ping_interval=interval, ping_timeout=timeout
    ) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


asyncio.run(main())
