"""Usage: watched_robot.py [CASE]. The stock openpi client in a control loop, at the address that watch gives it."""

import os
import sys
import time

import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy

CASE = sys.argv[1] if len(sys.argv) > 1 else ""
random = np.random.default_rng(0)
address = os.environ["HOSTCHECK_HOST"], int(os.environ["HOSTCHECK_PORT"])
while True:
    try:
        policy = WebsocketClientPolicy(*address, api_key=os.environ.get("KEY"))
        break
    except ConnectionRefusedError:
        print("refused; waiting for the server", flush=True)
        time.sleep(0.2)
for step in range(100_000 if CASE == "endless" else 10):
    front, wrist = random.integers(0, 256, (2, 224, 224, 3), np.uint8)
    state = 0.3 * np.sin(0.05 * step + np.arange(8))
    if CASE == "float-pictures":
        front = front.astype(np.float32)
    observation = {"observation/image": front, "observation/wrist_image": wrist, "observation/state": state}
    if CASE == "own-keys":
        observation = {"front": front, "wrist": wrist, "joints": state[:6]}
    policy.infer(observation | {"prompt": "pick up the cube"})
    print("step", step, flush=True)
    time.sleep(0.05)
