"""A policy server on websockets and numpy that shares no code with hostcheck.

It speaks LoongForge's protocol or openpi's, and can make the mistakes that Python makes easy.
"""

import argparse
import asyncio
import contextlib
import http
import time
import traceback
from typing import Any

import msgpack
import numpy as np
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

HORIZON = 5
Message = dict[str, Any]

parser = argparse.ArgumentParser()
parser.add_argument("dialect", choices=["loongforge", "openpi", "starvla"])
parser.add_argument("--mistake", default="")
options = parser.parse_args()
random = np.random.default_rng(1)
unserved: dict[str, tuple[np.ndarray, list[np.ndarray]]] = {}


def to_map(array: np.ndarray) -> dict[Any, Any]:
    parts = {"__ndarray__": True, "data": array.tobytes(), "dtype": array.dtype.str, "shape": array.shape}
    return parts if options.mistake == "str-keys" else {key.encode(): value for key, value in parts.items()}


def from_map(parts: dict[Any, Any]) -> Any:
    if b"__ndarray__" not in parts:
        return parts
    return np.frombuffer(parts[b"data"], parts[b"dtype"]).reshape(parts[b"shape"])


def model(views: list[np.ndarray], width: int) -> np.ndarray:
    if any(view.dtype != np.uint8 or view.shape != (224, 224, 3) for view in views):
        raise ValueError("a view is not uint8 [224,224,3]")
    if options.mistake == "compiles" and not unserved:
        time.sleep(45)
    chunk = random.normal(size=(HORIZON, width)).cumsum(axis=0)
    if options.mistake == "nan":
        chunk[:, 1] = np.nan
    return chunk if options.mistake == "float64" else chunk.astype(np.float32)


def infer(payload: Message) -> Message:
    views, _ = payload["images"], payload["instructions"]
    episode, bypass = payload["episode_id"], payload.get("disable_action_cache")
    chunk, rows = unserved.get(episode, (np.empty(0), []))
    latency = None
    if bypass or not rows:
        started = time.perf_counter()
        chunk = model(views, 7)
        rows, latency = list(chunk), (time.perf_counter() - started) * 1000
    if not bypass:
        unserved[episode] = chunk, rows[1:]
    return {"actions": chunk if payload.get("return_action_chunk") else rows[0][None], "inference_latency_ms": latency}


def loongforge(request: Message) -> Message:
    def reply(kind: str, error: str = "", **rest: Any) -> Message:
        if error:
            rest = {"error": {"message": error}}
        status = "error" if error else "ok"
        return {"ok": not error, "status": status, "type": kind, "request_id": request["request_id"], **rest}

    kind, payload = request["type"], request["payload"]
    if request["protocol_version"] != "1.0":
        return reply("protocol_error", "only version 1.0 is served")
    if kind == "ping":
        return reply("pong")
    if kind == "reset":
        if "episode_id" not in payload:
            return reply("reset", "which episode?")
        if options.mistake != "keeps-chunk":
            unserved.pop(payload["episode_id"], None)
        return reply("reset", data={"episode_id": payload["episode_id"]})
    if kind not in ("infer", "predict_action"):
        return reply("unknown", f"no such type: {kind}")
    if options.mistake == "crash":
        raise MemoryError("<b>out of memory</b>")
    try:
        return reply("inference_result", data=infer(payload))
    except (KeyError, ValueError) as error:
        return reply("inference_result", repr(error))


def openpi(observation: Message) -> Message:
    joints, gripper = observation["observation/joint_position"], observation["observation/gripper_position"]
    views = [observation["observation/exterior_image_1_left"], observation["observation/wrist_image_left"]]
    return {"actions": model(views, len(joints) + len(gripper)), "server_timing": {"infer_ms": 1.0}}


METADATA: dict[str, Message] = {
    "loongforge": {"protocol_version": "1.0", "model_type": "pi05", "action_dim": 7, "action_horizon": HORIZON},
    "openpi": {},
    "starvla": {"env": "starvla_policy_server", "action_chunk_size": HORIZON},
}


async def converse(socket: ServerConnection) -> None:
    answer = openpi if options.dialect == "openpi" else loongforge
    with contextlib.suppress(ConnectionClosed):
        await socket.send(msgpack.packb(METADATA[options.dialect]))
        async for frame in socket:
            try:
                reply = msgpack.packb(answer(msgpack.unpackb(frame, object_hook=from_map)), default=to_map)
            except Exception:
                await socket.send(traceback.format_exc())
                await socket.close(1011)
                return
            for _ in range(2 if options.mistake == "twice" else 1):
                await socket.send(reply)


def health(socket: ServerConnection, request: Request) -> Response | None:
    if request.path != "/healthz":
        return None
    return socket.respond(http.HTTPStatus.OK, '{"ready": true, "ckpt_path": "toy"}')


async def main() -> None:
    max_size = 100_000 if options.mistake == "max-size" else None
    async with serve(converse, "127.0.0.1", 0, max_size=max_size, compression=None, process_request=health) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/", flush=True)
        await server.serve_forever()


asyncio.run(main())
