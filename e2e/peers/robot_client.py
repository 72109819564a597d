"""Usage: robot_client.py URL [broker]. The stock openpi client, with a LIBERO observation and the key in $KEY."""

import os
import sys

import numpy as np
from openpi_client.action_chunk_broker import ActionChunkBroker
from openpi_client.websocket_client_policy import WebsocketClientPolicy

view = np.zeros((224, 224, 3), np.uint8)
observation = {
    "observation/image": view,
    "observation/wrist_image": view,
    "observation/state": np.zeros(8),
    "prompt": "pick up the cube",
}
policy = WebsocketClientPolicy(sys.argv[1], api_key=os.environ.get("KEY"))
if "broker" in sys.argv:
    policy = ActionChunkBroker(policy, action_horizon=10)
for _ in range(10):
    assert policy.infer(observation)["actions"].shape[-1] == 7
