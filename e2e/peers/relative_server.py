"""Usage: relative_server.py WIRE [CASE]. Toy policies on the wires of starVLA, RoboArena and BEHAVIOR-1K."""

import asyncio
import contextlib
import sys
import traceback
from typing import Any

import numpy as np
from openpi_client.msgpack_numpy import packb, unpackb
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

Message = dict[str, Any]

WIRE, CASE = [*sys.argv[1:], ""][:2]
METADATA: dict[str, Message] = {
    "starvla": {"env": "simpler_env"} if CASE == "old" else {"env": "starvla_policy_server", "action_chunk_size": 8},
    "roboarena": {"image_resolution": (90, 160), "n_external_cameras": 2, "needs_session_id": True},
    "behavior": {},
}


def chunk(picture: np.ndarray, rows: int, width: int) -> np.ndarray:
    return (0.3 * np.sin(picture.mean() + np.arange(rows)[:, None] / 9 + np.arange(width))).astype(np.float32)


def starvla(request: Message) -> bytes:
    reply = {"type": "inference_result", "request_id": "default"}
    try:
        if CASE == "old":
            data = {"normalized_actions": chunk(request["batch_images"][0][0], 8, 7)[None]}
        else:
            example = request["examples"][0]
            picture = example["image"][0] + (example["state"].sum() if CASE == "state" else 0)
            data = {"actions": chunk(picture, 4 if CASE == "short" else 8, 7)[None]}
    except KeyError as error:
        return bytes(packb(reply | {"ok": False, "error": {"message": str(error)}}))
    return bytes(packb(reply | {"ok": True, "data": data}))


def roboarena(request: Message) -> bytes | str:
    assert request["session_id"]
    if request["endpoint"] == "reset":
        return "reset successful"
    picture = request[
        "observation/exterior_image_0_left" if CASE == "from-zero" else "observation/exterior_image_2_left"
    ]
    assert picture.shape == (90, 160, 3)
    return bytes(packb({"actions": chunk(picture, 8, 7 if CASE == "no-gripper" else 8)}))


def behavior(request: Message) -> bytes | None:
    if "reset" in request:
        return bytes(packb({})) if CASE == "answers-reset" else None
    assert request["task_id"].dtype == np.int64
    assert CASE != "raises"
    action = chunk(request["robot_r1::robot_r1:zed_link:Camera:0::rgb"], 1, 23)[0]
    return bytes(packb({"action": action.tolist() if CASE == "list" else action, "server_timing": {"infer_ms": 1.0}}))


def answer(request: Message) -> bytes | str | None:
    if WIRE == "behavior":
        return behavior(request)
    return starvla(request) if WIRE == "starvla" else roboarena(request)


async def talk(socket: ServerConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        await socket.send(packb(METADATA[WIRE]))
        async for frame in socket:
            try:
                reply = answer(unpackb(frame))
            except (KeyError, AssertionError):
                if WIRE != "behavior":
                    await socket.send(traceback.format_exc())
                await socket.close(1011, "Internal server error. Traceback included in previous frame.")
                return
            if reply is not None:
                await socket.send(reply)


async def main() -> None:
    async with serve(talk, "127.0.0.1", 0, compression=None, max_size=None) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


asyncio.run(main())
