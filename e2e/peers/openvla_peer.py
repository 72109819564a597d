"""Usage: openvla_peer.py serve KIND, or openvla_peer.py call URL. An OpenVLA server and client of our own.

KIND is "sound", "datasets" (it needs an unnorm_key), "broken", or "other" (another service with the same route).
"""

import os
import socket
import sys
from typing import Any

import json_numpy
import numpy as np


def serve(kind: str) -> None:
    import uvicorn
    from fastapi import FastAPI, Response

    app = FastAPI()

    @app.post("/act")
    def act(payload: dict[str, Any]) -> Any:
        if kind == "other":
            return {"accepted": True}
        seen = json_numpy.loads(json_numpy.dumps(payload))
        if kind == "broken" or kind == "datasets" and seen.get("unnorm_key") != "bridge_orig":
            return "error"
        assert (seen["image"].dtype, seen["image"].shape[2], type(seen["instruction"])) == (np.uint8, 3, str)
        return Response(json_numpy.dumps(np.linspace(-0.02, 0.03, 7)), media_type="application/json")

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def call(url: str) -> None:
    import requests

    json_numpy.patch()
    seen = {"image": np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8), "instruction": "lift it"}
    plain = requests.post(url + "/act", json=seen).json()
    quoted = requests.post(url + "/act", json={"encoded": json_numpy.dumps(seen)}).json()
    print(plain.shape, json_numpy.loads(quoted).shape)


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    call(sys.argv[2] if len(sys.argv) > 2 else os.environ["HOSTCHECK_URL"])
