"""Usage: own_arm.py [MISTAKE]. The stock openpi client on an arm of six joints in degrees, at watch's address."""

import os
import sys

import numpy as np
from openpi_client import msgpack_numpy
from openpi_client.websocket_client_policy import WebsocketClientPolicy

MISTAKE = sys.argv[1] if len(sys.argv) > 1 else ""
random = np.random.default_rng(0)
policy = WebsocketClientPolicy(os.environ["HOSTCHECK_HOST"], int(os.environ["HOSTCHECK_PORT"]))
for step in range(8):
    front, wrist = random.integers(0, 256, (2, 224, 224, 3), np.uint8)
    state = np.array([-10.0, -40, 30, 80, -20, 15]) + step
    if MISTAKE == "radians":
        state[:5] = np.deg2rad(state[:5])
    if MISTAKE == "float-pictures":
        front = front.astype(np.float32)
    observation = {
        "observation/image": front,
        "observation/wrist_image": wrist,
        "observation/state": state,
        "prompt": "stack the cups",
    }
    policy.infer(observation)
with open("request.msgpack", "wb") as file:
    file.write(msgpack_numpy.packb(observation))
