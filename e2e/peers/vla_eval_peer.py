"""Usage: vla_eval_peer.py serve KIND, or vla_eval_peer.py call [URL]. vla-eval's released server and client.

KIND is "sound", "camera" (it reads a camera that its spec does not name) or "nan".
"""

import os
import sys
from typing import Any

import anyio
import numpy as np
from vla_eval import specs
from vla_eval.connection import Connection
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve_async


class Stub(PredictModelServer):
    def get_action_spec(self) -> dict[str, Any]:
        return {"position": specs.POSITION_DELTA, "rotation": specs.ROTATION_AA, "gripper": specs.GRIPPER_CLOSE_POS}

    def get_observation_spec(self) -> dict[str, Any]:
        return {"image": specs.IMAGE_RGB, "state": specs.STATE_ROT6D_PROPRIO_20D, "language": specs.LANGUAGE}

    def predict(self, obs: dict[str, Any], ctx: Any) -> dict[str, Any]:
        image = obs["images"]["agentview" if sys.argv[2] == "camera" else "image"]
        assert (image.dtype, image.shape[2], obs["state"].shape) == (np.uint8, 3, (20,)) and obs["task_description"]
        return {"actions": np.linspace(-0.4, 0.4, 28).reshape(4, 7) * (np.nan if sys.argv[2] == "nan" else 1)}


async def serve() -> None:
    async with anyio.create_task_group() as group:
        port = await group.start(serve_async, Stub(chunk_size=4), "127.0.0.1", 0)
        print(f"ws://127.0.0.1:{port}", flush=True)


async def call() -> None:
    random = np.random.default_rng(0)
    async with Connection(sys.argv[2] if len(sys.argv) > 2 else os.environ["HOSTCHECK_URL"]) as connection:
        await connection.start_episode({"task": {"name": "lift it"}})
        for _ in range(3):
            images = {"agentview": random.integers(0, 256, (128, 128, 3), np.uint8)}
            action = await connection.act({"images": images, "task_description": "lift it", "states": random.random(8)})
        await connection.end_episode({"success": True})
        print(action["actions"].shape, sorted(connection.server_info["action_spec"]))


anyio.run(serve if sys.argv[1] == "serve" else call)
