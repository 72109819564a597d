"""Usage: changed_server.py KIND. An openpi server on a free port, whose actions follow the colours of its cameras.

same: the model as it was. half: its answers in float16. bgr: it reads the pictures as BGR.
"""

import sys

import numpy as np
from openpi_client import msgpack_numpy
from websockets.sync.server import ServerConnection, serve

KIND = sys.argv[1]
WEIGHTS = np.random.default_rng(0).normal(size=(3, 7))
STEPS = np.linspace(0, 1, 10)[:, None]


def handle(connection: ServerConnection) -> None:
    packer = msgpack_numpy.Packer()
    connection.send(packer.pack({}))
    for frame in connection:
        colour = msgpack_numpy.unpackb(frame)["observation/image"].mean(axis=(0, 1)) / 255
        actions = np.sin((colour[::-1] if KIND == "bgr" else colour) @ WEIGHTS + STEPS) / 2
        actions = actions.astype(np.float16 if KIND == "half" else np.float32).astype(np.float32)
        connection.send(packer.pack({"actions": actions, "server_timing": {"infer_ms": 1.0}}))


with serve(handle, "127.0.0.1", 0, compression=None, max_size=None) as server:
    print(f"ws://127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
    server.serve_forever()
