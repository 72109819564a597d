"""A simforge.model-host/v1 server, made by hostcheck. Put your model in predict().

pip install fastapi uvicorn msgpack numpy pillow
export SIMFORGE_MODEL_HOST_TOKEN=...
python host.py --port 8765
"""

import argparse
import io
import math
import os
import secrets
import threading
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import msgpack
import numpy as np
import uvicorn
from fastapi import Depends, FastAPI, Header, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from pydantic import BaseModel, FiniteFloat, ValidationError

DECLARATION: dict[str, Any] = {
    "ok": True,
    "family": "starter",
    "camera_profile": "alpamayo-4cam",
    "capabilities": {"observation": {"frameHistoryOffsetsS": [-0.3, -0.2, -0.1, 0]}},
}
# A run records these as what it evaluated, so make them true.
MODEL = {"family": DECLARATION["family"], "revision": "starter", "checkpointDigest": "none", "quant": "none"}
GPU = {"name": "cpu"}

PROFILES = {"alpamayo-4cam": [0, 1, 2, 6], "alpamayo-6cam": [0, 1, 2, 3, 5, 6], "qwen-drive-3cam": [0, 1, 2]}
CAMERAS = PROFILES[DECLARATION["camera_profile"]]
OBSERVATION = DECLARATION["capabilities"]["observation"]
SAMPLES = int((DECLARATION.get("samples") or {}).get("session") or 1)
WAYPOINTS = max(2, math.ceil((DECLARATION.get("horizon_s") or 6.4) * 10 - 1e-9))
TOKEN = os.environ.get("SIMFORGE_MODEL_HOST_TOKEN") or secrets.token_urlsafe()

Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
Picture = NDArray[np.uint8]


class Opening(BaseModel, extra="forbid"):
    camera_ids: list[int]
    seed: int


class Frame(BaseModel, extra="forbid"):
    camera_id: int
    jpeg: bytes
    t_s: FiniteFloat


class Decision(BaseModel, extra="forbid"):
    cameras: list[Frame]
    ego_history_xyz: list[Point]
    ego_history_rot: list[tuple[Point, Point, Point]]
    ego_history_t_s: list[FiniteFloat]
    t_s: FiniteFloat
    seed: int
    params: dict[str, Any] = {}
    route_xyz: list[Point] = []


def predict(windows: dict[int, list[Picture]], decision: Decision) -> tuple[ArrayLike, str]:
    """Return plans of shape [SAMPLES, WAYPOINTS, 3], and the model's reasoning.

    windows holds each camera's RGB pictures, [height, width, 3], oldest first. Waypoints are metres in the
    ego frame (x forward, y left, z up), 0.1 s apart, and the first is 0.1 s from now.
    """
    history, rotations = decision.ego_history_xyz[-2:], decision.ego_history_rot[-2:]
    step, turn = math.dist(history[0], history[-1]), -math.atan2(rotations[0][1][0], rotations[0][0][0])
    heading = turn * (np.arange(WAYPOINTS) + 0.5)
    plan = step * np.cumsum(np.stack([np.cos(heading), np.sin(heading), np.zeros(WAYPOINTS)], axis=1), axis=0)
    return np.stack([plan] * SAMPLES), "Hold the present speed and rate of turn."


@dataclass
class Session:
    frames: dict[tuple[int, int], Picture] = field(default_factory=dict)  # by camera and tick
    now: float = -math.inf


@dataclass
class Refusal(Exception):
    code: str
    message: str
    status: int = 400


def tick(seconds: float) -> int:
    """Times are compared in whole steps of 0.1 s, since -3 * 0.1 is not -0.3."""
    return round(seconds * 10)


Message = TypeVar("Message", Opening, Decision)


def parse(model: type[Message], body: bytes) -> Message:
    try:
        return model.model_validate_json(body) if model is Opening else model.model_validate(msgpack.unpackb(body))
    except ValidationError as error:
        first = error.errors()[0]
        code = "missing_fields" if first["type"] == "missing" else "input_error"
        raise Refusal(code, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise Refusal("input_error", "the body is not msgpack") from error


def decode(frame: Frame) -> Picture:
    if frame.camera_id not in CAMERAS:
        raise Refusal("camera_set_invalid", f"this host serves the cameras {CAMERAS}")
    try:
        return np.asarray(Image.open(io.BytesIO(frame.jpeg), formats=["JPEG"]).convert("RGB"))
    except OSError as error:
        raise Refusal("input_error", f"the frame of camera {frame.camera_id} is no JPEG") from error


def advance(session: Session, decision: Decision) -> dict[int, list[Picture]]:
    """Add a decision's frames to the session and return its windows. A refused decision changes nothing."""
    now, history_s = tick(decision.t_s), OBSERVATION.get("egoHistoryS")
    poses = tick(1.5 if history_s is None else history_s) + 1
    if now <= session.now:
        raise Refusal("input_error", "t_s must increase")
    if {len(decision.ego_history_xyz), len(decision.ego_history_rot), len(decision.ego_history_t_s)} != {poses}:
        raise Refusal("input_error", f"the ego history must hold {poses} poses")
    if OBSERVATION.get("requiresRoute") and len(decision.route_xyz) < 2:
        raise Refusal("missing_fields", "route_xyz must hold at least 2 points")
    # A decision brings only the frames that were not sent before.
    frames = session.frames | {(frame.camera_id, tick(frame.t_s)): decode(frame) for frame in decision.cameras}
    ticks = [now + tick(offset) for offset in OBSERVATION["frameHistoryOffsetsS"]]
    if missing := [(camera, at / 10) for camera in CAMERAS for at in ticks if (camera, at) not in frames]:
        raise Refusal("frame_window_incomplete", f"no frame for (camera, t_s) {missing[0]}")
    session.frames, session.now = {key: frame for key, frame in frames.items() if key[1] > ticks[0]}, now
    return {camera: [frames[camera, at] for at in ticks] for camera in CAMERAS}


def authorise(authorization: Annotated[str, Header()] = "") -> None:
    if not secrets.compare_digest(authorization.encode(), f"Bearer {TOKEN}".encode()):
        raise Refusal("unauthorized", "the bearer token is missing or wrong", 401)


async def read_body(request: Request) -> bytes:
    return await request.body()


def find_session(session_id: str) -> Session:
    if session_id not in sessions:
        raise Refusal("session_not_found", "there is no such session", 404)
    return sessions[session_id]


Body = Annotated[bytes, Depends(read_body)]
api = FastAPI(dependencies=[Depends(authorise)], openapi_url=None)
sessions: dict[str, Session] = {}
one_at_a_time = threading.Lock()


@api.exception_handler(Refusal)
@api.exception_handler(Exception)
def refuse(_: Request, error: Exception) -> JSONResponse:
    refusal = error if isinstance(error, Refusal) else Refusal("internal_error", repr(error), 500)
    return JSONResponse({"ok": False, "error": {"code": refusal.code, "message": refusal.message}}, refusal.status)


@api.get("/healthz")
def healthz() -> JSONResponse:
    return JSONResponse(DECLARATION)


@api.post("/v1/sessions")
def open_session(body: Body) -> JSONResponse:
    if sorted(parse(Opening, body).camera_ids) != CAMERAS:
        raise Refusal("camera_set_invalid", f"this host serves the cameras {CAMERAS}")
    sessions[session_id := secrets.token_hex()] = Session()
    return JSONResponse({"ok": True, "sessionId": session_id, "model": MODEL, "gpu": GPU})


@api.post("/v1/sessions/{session_id}/invoke")
def invoke(session_id: str, body: Body) -> Response:
    session, decision = find_session(session_id), parse(Decision, body)
    with one_at_a_time:
        plans, reasoning = predict(advance(session, decision), decision)
    answer = {"ok": True, "trajectories": np.asarray(plans, float).tolist(), "dt_s": 0.1, "reasoning": [reasoning]}
    return Response(msgpack.packb(answer), media_type="application/msgpack")


@api.delete("/v1/sessions/{session_id}")
def close_session(session_id: str) -> JSONResponse:
    find_session(session_id)
    del sessions[session_id]
    return JSONResponse({"ok": True})


# Only a browser needs CORS. Any page may ask, but only the token gets an answer. Wrapping keeps it on a 500 too.
app = CORSMiddleware(
    api, allow_origins=["*"], allow_methods=["GET", "POST", "DELETE"], allow_headers=["Authorization", "Content-Type"]
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A simforge.model-host/v1 server.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8765)
    arguments = parser.parse_args()
    if not os.environ.get("SIMFORGE_MODEL_HOST_TOKEN"):
        print(f"SIMFORGE_MODEL_HOST_TOKEN is not set, so the token for this start is {TOKEN}")
    uvicorn.run(app, host=arguments.host, port=arguments.port)
