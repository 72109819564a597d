"""Run by hostcheck watch: an episode as BEHAVIOR-1K's evaluator sends it, with RGBA pictures and maps of depth."""

import os

import numpy as np
from openpi_client.msgpack_numpy import packb, unpackb
from websockets.sync.client import connect

HEAD = "robot_r1::robot_r1:zed_link:Camera:0::"
random = np.random.default_rng(1)
with connect(os.environ["HOSTCHECK_URL"], proxy=None) as socket:
    socket.recv()
    socket.send(packb({"reset": True}))
    for _ in range(3):
        observation = {
            HEAD + "rgb": random.integers(0, 256, (64, 64, 4), dtype=np.uint8),
            HEAD + "depth_linear": random.uniform(0, 10, (64, 64)).astype(np.float32),
            "robot_r1::proprio": random.normal(size=256).astype(np.float32),
            "task_id": np.array([0]),
        }
        socket.send(packb(observation))
        assert unpackb(socket.recv())["action"].shape == (23,)
