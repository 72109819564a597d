"""Usage: watched_car.py. An evaluator of a SimForge host that declares four frames, at $HOSTCHECK_URL with $KEY."""

import http.client
import io
import json
import os
from typing import Any
from urllib.parse import urlsplit

import msgpack
from PIL import Image

URL = urlsplit(os.environ["HOSTCHECK_URL"])
CAMERAS = [0, 1, 2, 6]
connection = http.client.HTTPConnection(URL.netloc)


def call(method: str, path: str, body: bytes | None = None, media_type: str = "application/json") -> bytes:
    headers = {"Authorization": f"Bearer {os.environ['KEY']}", "Content-Type": media_type}
    connection.request(method, URL.path + path, body, headers)
    response = connection.getresponse()
    answer = response.read()
    assert response.status == 200, answer
    return answer


def frame(camera: int, tick: int) -> dict[str, Any]:
    picture = Image.radial_gradient("L").convert("RGB").rotate(7 * tick, translate=(9 * camera, tick))
    jpeg = io.BytesIO()
    picture.resize((1920, 1080)).save(jpeg, "JPEG")
    return {"camera_id": camera, "jpeg": jpeg.getvalue(), "t_s": tick / 10}


call("GET", "/healthz")
opened = json.loads(call("POST", "/v1/sessions", json.dumps({"camera_ids": CAMERAS, "seed": 0}).encode()))
session = "/v1/sessions/" + opened["sessionId"]
history = range(-15, 1)
for now in range(15, 30, 5):
    decision = {
        "cameras": [frame(camera, tick) for tick in range(now - 3, now + 1) for camera in CAMERAS],
        "ego_history_xyz": [[0.5 * tick, 0.0, 0.0] for tick in history],
        "ego_history_rot": [[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] for _ in history],
        "ego_history_t_s": [tick / 10 for tick in history],
        "t_s": now / 10,
        "seed": 0,
        "params": {},
    }
    call("POST", session + "/invoke", msgpack.packb(decision), "application/msgpack")
call("DELETE", session)
