"""Usage: other_servers.py KIND. A toy server that shares no code with hostcheck, on the library that the real one uses.

It prints its URL. Then it prints "work" whenever its model would run, and each Authorization header that it sees.
"""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor


def announce(port: int) -> None:
    print(f"http://127.0.0.1:{port}", flush=True)


def zeromq() -> None:
    """A service that is not GR00T's. It takes anything but a ping for work."""
    import zmq

    server = zmq.Context().socket(zmq.REP)
    announce(server.bind_to_random_port("tcp://127.0.0.1"))
    while True:
        if b"ping" not in server.recv():
            print("work", flush=True)
        server.send(b"\x80")


def lerobot() -> None:
    import grpc

    server = grpc.server(ThreadPoolExecutor(1))
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    announce(port)
    server.wait_for_termination()


async def openpi(key: str | None) -> None:
    import numpy as np
    from openpi_client import msgpack_numpy
    from websockets.asyncio.server import ServerConnection, serve
    from websockets.http11 import Request, Response

    async def talk(client: ServerConnection) -> None:
        await client.send(msgpack_numpy.packb({}))
        async for _ in client:
            print("work", flush=True)
            actions = np.linspace(-0.5, 0.5, 70).reshape(10, 7)
            await client.send(msgpack_numpy.packb({"actions": actions, "server_timing": {"infer_ms": 1.0}}))

    def gate(client: ServerConnection, request: Request) -> Response | None:
        authorization = request.headers.get("Authorization")
        if authorization:
            print(authorization, flush=True)
        if request.path == "/healthz":
            return client.respond(200, "OK\n")
        return client.respond(401, "") if key and authorization != f"Api-Key {key}" else None

    async with serve(talk, "127.0.0.1", 0, compression=None, max_size=None, process_request=gate) as server:
        announce(next(iter(server.sockets)).getsockname()[1])
        await server.serve_forever()


if sys.argv[1] == "openpi":
    asyncio.run(openpi(sys.argv[2] if len(sys.argv) > 2 else None))
else:
    {"zeromq": zeromq, "lerobot": lerobot}[sys.argv[1]]()
