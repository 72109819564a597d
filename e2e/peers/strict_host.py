"""A model host that refuses any request which strays from the contract's text. It shares no code with hostcheck.

Usage: strict_host.py SCHEMA. The first segment of a URL's path is the declaration, as base64url JSON.
GET /<declaration>/log lists what was accepted and refused.
"""

import base64
import io
import json
import sys
import uuid
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgpack
from jsonschema import Draft202012Validator
from PIL import Image

SCHEMA = json.loads(Path(sys.argv[1]).read_text())
Draft202012Validator.check_schema(SCHEMA)
PROFILES = {"alpamayo-4cam": [0, 1, 2, 6], "alpamayo-6cam": [0, 1, 2, 3, 5, 6], "qwen-drive-3cam": [0, 1, 2]}
IDENTITY = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
sessions = {}
logs = defaultdict(list)


class RefusedError(Exception):
    pass


def need(condition, what):
    if not condition:
        raise RefusedError(what)


def conform(name, message):
    """Holds a message, ours or theirs, to the schema. There, bytes are base64."""
    as_json = json.loads(json.dumps(message, default=lambda data: base64.b64encode(data).decode()))
    for error in Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{name}"}).iter_errors(as_json):
        raise RefusedError(f"schema: {error.validator}")
    return message


def tick(seconds):
    need(seconds == round(seconds * 10) / 10, f"{seconds} is not the double nearest to a tick")
    return round(seconds * 10)


def check_frames(session, decision, offsets):
    now = tick(decision["t_s"])
    sent = [(tick(frame["t_s"]), frame["camera_id"]) for frame in decision["cameras"]]
    window = [(now + offset, camera) for offset in offsets for camera in session["cameras"]]
    need(sent == [key for key in window if key not in session["seen"]], "not the unsent frames, oldest first")
    need(sent[0][0] >= 0 and sent[-1][0] == now, "a frame is from before the episode, or none is from now")
    for frame in decision["cameras"]:
        need(isinstance(frame["jpeg"], bytes), "a frame is not bin")
    for data in {frame["jpeg"] for frame in decision["cameras"]}:
        picture = Image.open(io.BytesIO(data))
        need((picture.format, picture.mode) == ("JPEG", "RGB"), "a frame is no colour JPEG")
        need(all(120 < low <= high < 136 for low, high in picture.getextrema()), "a frame is not gray")
    session["seen"].update(sent)
    return {"tick": now, "frames": len(sent), "size": list(picture.size)}


def check_motion(decision, observation):
    steps = range(-round(observation.get("egoHistoryS", 1.5) * 10), 1)
    need([tick(t) for t in decision["ego_history_t_s"]] == list(steps), "the history's times")
    need(tick(decision["t_s"]) + steps[0] >= 0, "the history is from before the episode")
    need(decision["ego_history_xyz"] == [[step / 2, 0, 0] for step in steps], "not straight at 5 m/s")
    need(decision["ego_history_rot"] == [IDENTITY] * len(steps), "the history's rotations")
    need(("route_xyz" in decision) == observation.get("requiresRoute", False), "the route")


class Handler(BaseHTTPRequestHandler):
    def answer(self, declaration, route, body, log):
        observation = declaration["capabilities"]["observation"]
        match self.command, route:
            case "GET", ["healthz"]:
                return conform("Health", declaration)
            case "POST", ["v1", "sessions"]:
                need(self.headers["Content-Type"] == "application/json", "the opening's type")
                opening = conform("OpenSessionRequest", json.loads(body))
                need(opening["camera_ids"] == PROFILES[declaration["camera_profile"]], "the cameras")
                need(not sessions, "another session is open")
                name = f"{uuid.uuid4()}"
                sessions[name] = {"cameras": opening["camera_ids"], "seed": opening["seed"], "seen": set(), "t_s": -1}
                model = dict.fromkeys(["family", "revision", "checkpointDigest", "quant"], "strict")
                return conform("OpenSessionResponse", {"ok": True, "sessionId": name, "model": model, "gpu": {"n": 0}})
            case "POST", ["v1", "sessions", name, "invoke"] if name in sessions:
                need(self.headers["Content-Type"] == "application/msgpack", "the decision's type")
                session, decision = sessions[name], conform("InvokeRequest", msgpack.unpackb(body))
                need(decision["t_s"] > session["t_s"] and decision["seed"] == session["seed"], "the time or the seed")
                check_motion(decision, observation)
                log.append(
                    check_frames(session, decision, [round(s * 10) for s in observation["frameHistoryOffsetsS"]])
                )
                session["t_s"] = decision["t_s"]
                plan = [[step / 2, 0.0] for step in range(1, 65)]
                return msgpack.packb(
                    conform("InvokeResponse", {"ok": True, "trajectories": [plan], "reasoning": ["-"]})
                )
            case "DELETE", ["v1", "sessions", name] if name in sessions:
                del sessions[name]
                return {"ok": True}
        raise RefusedError("no such route or session")

    def do_GET(self):
        _, key, *route = self.path.split("/")
        body, status = self.rfile.read(int(self.headers.get("Content-Length", 0))), 200
        if route == ["log"]:
            reply = {"open": len(sessions), "log": logs.pop(key, [])}
        elif self.headers.get_all("Authorization") != ["Bearer the-token-of-the-tests"]:
            status, reply = 401, {"ok": False, "error": {"code": "unauthorized", "message": "the bearer"}}
        else:
            try:
                reply = self.answer(json.loads(base64.urlsafe_b64decode(key + "==")), route, body, logs[key])
            except RefusedError as error:
                logs[key].append(str(error))
                status, reply = 400, {"ok": False, "error": {"code": "input_error", "message": str(error)}}
        packed = isinstance(reply, bytes)
        data = reply if packed else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/msgpack" if packed else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
