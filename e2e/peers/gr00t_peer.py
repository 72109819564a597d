"""Usage: gr00t_peer.py serve KIND, or gr00t_peer.py call URL FOLDER. A GR00T server and client of our own, on pyzmq.

KIND is "current" (msgpack-numpy), "npy", "flat" (the simulators' keys), "n1.5" or "stuck". The token is $KEY.
The server prints its URL, and then each endpoint that is called. The client saves its messages in FOLDER.
"""

import io
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import msgpack
import msgpack_numpy
import numpy as np
import zmq

WIDTHS = {"left_arm": 6, "right_arm": 5, "gripper": 2}
KEYS = {"video": ["front", "wrist"], "state": list(WIDTHS), "action": list(WIDTHS), "language": ["task"]}
STEPS = {"video": 2, "state": 1, "action": 16, "language": 1}
TOKEN = os.environ.get("KEY")


def to_npy(array: Any) -> dict[str, Any]:
    file = io.BytesIO()
    np.save(file, array)
    return {"__ndarray_class__": True, "as_npy": file.getvalue()}


def from_npy(value: dict[str, Any]) -> Any:
    return np.load(io.BytesIO(value["as_npy"])) if "as_npy" in value else value


def declare(kind: str, modality: str) -> dict[str, Any]:
    keys = KEYS[modality]
    if kind == "n1.5" and modality != "language":
        keys = [f"{modality}.{key}" for key in keys]
    fields = {"delta_indices": list(range(STEPS[modality])), "modality_keys": keys}
    marker = "__ModalityConfig_class__" if kind in ("npy", "n1.5") else "__ModalityConfig__"
    return {marker: True, "as_json": json.dumps(fields) if kind == "n1.5" else fields}


def act(kind: str, data: dict[str, Any]) -> Any:
    seen = data if kind == "n1.5" else data["observation"]
    flat = kind in ("flat", "n1.5")

    def get(modality: str, key: str) -> Any:
        return seen[f"{modality}.{key}"] if flat else seen[modality][key]

    for key in KEYS["video"]:
        video = get("video", key)
        assert (video.dtype, video.ndim, video.shape[1], video.shape[-1]) == (np.uint8, 5, 2, 3), "bad video"
    assert isinstance(seen["task"][0] if flat else seen["language"]["task"][0][0], str), "bad language"
    actions = {}
    for key, width in WIDTHS.items():
        state = get("state", key)
        assert (state.dtype, state.ndim) == (np.float32, 3), "bad state"
        ramp = np.linspace(0.1, 0.3, 16 * width, dtype=np.float32).reshape(1, 16, width)
        actions[f"action.{key}" if flat else key] = state[..., np.ones(width, bool)] + ramp
    return actions if kind == "n1.5" else (actions, {})


def answer(kind: str, request: dict[str, Any]) -> Any:
    print(request["endpoint"], flush=True)
    if TOKEN and request.get("api_token") != TOKEN:
        return {"error": "Unauthorized: Invalid API token"}
    if request["endpoint"] == "get_action":
        time.sleep(600 if kind == "stuck" else 0)
        return act(kind, request["data"])
    return {
        "ping": {"status": "ok", "message": "Server is running"},
        "get_modality_config": {modality: declare(kind, modality) for modality in KEYS},
        "reset": {},
    }[request["endpoint"]]


def serve(kind: str) -> None:
    pack, unpack = (to_npy, from_npy) if kind in ("npy", "n1.5") else (msgpack_numpy.encode, msgpack_numpy.decode)
    server = zmq.Context().socket(zmq.REP)
    print(f"tcp://127.0.0.1:{server.bind_to_random_port('tcp://127.0.0.1')}", flush=True)
    while True:
        try:
            reply = answer(kind, msgpack.unpackb(server.recv(), object_hook=unpack))
        except Exception as problem:
            reply = {"error": str(problem)}
        server.send(msgpack.packb(reply, default=pack))


def call(url: str, folder: str) -> None:
    client = zmq.Context().socket(zmq.REQ)
    client.connect(url)

    def ask(endpoint: str, data: Any) -> Any:
        request = msgpack_numpy.packb({"endpoint": endpoint, "data": data, "api_token": TOKEN})
        client.send(request)
        reply = client.recv()
        Path(folder, f"{endpoint}-request.bin").write_bytes(request)
        Path(folder, f"{endpoint}-reply.bin").write_bytes(reply)
        return msgpack_numpy.unpackb(reply)

    keys = {name: config["as_json"]["modality_keys"] for name, config in ask("get_modality_config", None).items()}
    random = np.random.default_rng(0)
    observation = {
        "video": {key: random.integers(0, 256, (1, 1, 224, 224, 3), np.uint8) for key in keys["video"]},
        "state": {key: random.random((1, 1, 3), np.float32) for key in keys["state"]},
        "language": {key: [["fold the towel"]] for key in keys["language"]},
    }
    actions, _ = ask("get_action", {"observation": observation, "options": None})
    print(json.dumps({key: value.shape for key, value in actions.items()}))


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    call(*sys.argv[2:])
