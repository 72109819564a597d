"""Usage: plain_loop.py URL COUNT. The stock openpi client sends a LIBERO observation, and checks nothing."""

import sys

import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy

view = np.zeros((224, 224, 3), np.uint8)
observation = {
    "observation/image": view,
    "observation/wrist_image": view,
    "observation/state": np.zeros(8),
    "prompt": "pick up the cube",
}
policy = WebsocketClientPolicy(sys.argv[1])
for _ in range(int(sys.argv[2])):
    policy.infer(observation)
