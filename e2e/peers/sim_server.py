"""A benchkit SIM server that shares no code with hostcheck. Like upstream's, it has one thread and no CORS.

It prints its URL, then one line for each operation that it serves.
"""

import argparse
import base64
import hashlib
import json
import math
import os
import re
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]

PROTOCOL = "starvla-rsi.sim-server/v1"
CAP = 4
PARAMS = {
    "describe": set(),
    "open": {"episode_id"},
    "reset": {"session_id", "sequence"},
    "step": {"session_id", "sequence", "action"},
    "metrics": {"session_id"},
    "finish": {"session_id"},
    "read_artifact": {"session_id", "path", "offset"},
}


class RefusedError(Exception):
    def __init__(self, code: str, **rest: Any) -> None:
        self.error = {"code": code, **rest}


def require(holds: bool, code: str) -> None:
    if not holds:
        raise RefusedError(code)


def unique(pairs: list[tuple[str, Any]]) -> Json:
    require(len(dict(pairs)) == len(pairs), "service_request_failed")
    return dict(pairs)


def describe(dialect: str) -> Json:
    ids = ["lift-a", "lift-b", "lift-c"]
    description: Json = {
        "server_id": uuid.uuid4().hex,
        "action_rejection": "starvla-rsi.action-rejection/v1",
        "descriptor": {"name": "lift", "version": "2", "protocol_version": "lift/v2", "source_revision": "none"},
        "observation_spec": {
            "cameras": ["front"],
            "state_names": ["height", "qw"],
            "modalities": ["language", "rgb", "state"],
            "privileged": False,
        },
        "action_spec": {
            "mode": "pose",
            "size": 2,
            "names": ["height", "qw"],
            "low": [0.25, -1],
            "high": [2, 1],
            "control_hz": 20,
            "frame": None,
            "rotation": "quaternion",
            "gripper": None,
        },
        "budget": {"max_policy_calls": None, "environment_step_cap": CAP},
        "seed": 2**70,
        "episodes": [{"id": i, "task": "lift", "instruction": "Lift it.", "seed": 1, "metadata": {}} for i in ids],
        "source": {},
        "parameters": {},
    }
    if dialect != "D":
        description["budget"].update(budget_mode="horizon", replan_interval=None)
    if dialect != "A":
        description["selection"] = {"episode_ids": ids, "schedule_size": 50}
    if dialect in "CD":
        description["action_rejection_feedback"] = True
    return description


@dataclass
class Session:
    state: str = "opened"
    due: int = 0
    height: float = 0.5
    files: dict[str, bytes] = field(default_factory=dict)


class Simulator:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.description = describe(options.dialect)
        self.claimed: set[str] = set()
        self.sessions: dict[str, Session] = {}

    def serve(self, op: str, params: Json) -> Json:
        if op == "describe":
            return self.description
        if op == "open":
            return self.open(params["episode_id"])
        name = params["session_id"]
        require(isinstance(name, str) and name in self.sessions, "unknown_session")
        session = self.sessions[name]
        if op == "metrics":
            require(session.state in ("running", "terminal"), "invalid_session_state")
            return {"metrics": {"success": False, "score": None}}
        if op == "finish":
            return self.finish(name, session)
        if op == "read_artifact":
            return self.read(session, params["path"], params["offset"])
        require(type(params["sequence"]) is int and params["sequence"] == session.due, "invalid_sequence")
        require(session.state == ("opened" if op == "reset" else "running"), "invalid_session_state")
        return self.reset(session) if op == "reset" else self.step(session, params["action"])

    def open(self, episode: str) -> Json:
        require(any(episode == e["id"] for e in self.description["episodes"]), "unknown_episode")
        require(episode not in self.claimed, "episode_already_claimed")
        require(all(s.state == "closed" for s in self.sessions.values()), "server_busy")
        self.claimed.add(episode)
        name = uuid.uuid4().hex
        self.sessions[name] = Session()
        return {"session_id": name}

    def observe(self, session: Session) -> Json:
        pixels = bytes((40 * session.due + 3 * i) % 256 for i in range(12 * 16 * 3))
        data = base64.b64encode(pixels).decode()
        session.due += 1
        return {
            "step": session.due - 1,
            "instruction": "Lift it.",
            "images": {"front": {"shape": [12, 16, 3], "dtype": "uint8", "encoding": "base64-rgb", "data": data}},
            "state": [session.height, 1],
            "metadata": {"isSuccess": False} if self.options.leak else {},
        }

    def reset(self, session: Session) -> Json:
        session.state = "running"
        return {"observation": self.observe(session)}

    def problem(self, action: Any) -> str:
        spec = self.description["action_spec"]
        if not isinstance(action, list) or any(type(x) not in (int, float) for x in action):
            return "invalid_type"
        if len(action) != spec["size"]:
            return "invalid_length"
        if any(not low <= x <= high for low, x, high in zip(spec["low"], action, spec["high"], strict=True)):
            return "out_of_bounds"
        return "" if math.isclose(abs(action[1]), 1) else "quaternion_not_unit"

    def step(self, session: Session, action: Any) -> Json:
        if code := self.problem(action):
            raise RefusedError("invalid_action", executed=False, next_sequence=session.due, rejection={"code": code})
        if self.options.hold_step:
            print("holding", flush=True)
            while not os.path.exists(self.options.hold_step):
                time.sleep(0.02)
        session.height, ended = action[0], session.due == CAP
        session.state = "terminal" if ended else "running"
        flags = {"terminated": False, "truncated": ended}
        return {"transition": {"observation": self.observe(session), "reward": 0, "info": {}, **flags}}

    def finish(self, name: str, session: Session) -> Json:
        session.state = "closed"
        session.files = {"claim.json": b"{}", "empty.log": b"", "video/front.mp4": bytes(range(256)) * 5000}
        files = [
            {"path": path, "size_bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
            for path, data in session.files.items()
        ]
        return {"session_id": name, "files": files, "artifacts": {"video": "video/front.mp4"}, "cleanup_error": None}

    def read(self, session: Session, path: str, offset: int) -> Json:
        require(session.state == "closed", "artifacts_not_finalized")
        require(path in session.files and 0 <= offset <= len(session.files[path]), "invalid_artifact_request")
        return {"data": base64.b64encode(session.files[path][offset : offset + 2**20]).decode()}

    def answer(self, body: bytes) -> Json:
        reply: Json = {"protocol": PROTOCOL, "request_id": None}
        try:
            request = json.loads(body, object_pairs_hook=unique)
            require(set(request) == {"protocol", "request_id", "server_id", "op", "params"}, "invalid_envelope")
            require(request["protocol"] == PROTOCOL, "invalid_envelope")
            require(re.fullmatch("[0-9a-f]{32}", request["request_id"]) is not None, "invalid_envelope")
            reply["request_id"], op = request["request_id"], request["op"]
            wanted = None if op == "describe" else self.description["server_id"]
            require(request["server_id"] == wanted, "server_identity_mismatch")
            require(op in PARAMS, "unknown_operation")
            require(set(request["params"]) == PARAMS[op], "invalid_fields")
            result = self.serve(op, request["params"])
        except RefusedError as refused:
            return {**reply, "ok": False, "error": refused.error}
        except (ValueError, TypeError):
            return {**reply, "ok": False, "error": {"code": "service_request_failed"}}
        print("served", op, flush=True)
        return {**reply, "ok": True, "result": result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialect", choices=list("ABCD"), default="A")
    parser.add_argument("--leak", action="store_true", help="tell the policy whether it has succeeded")
    parser.add_argument("--hold-step", metavar="FILE", help="answer no step until this file exists")
    simulator = Simulator(parser.parse_args())
    bearer = "Bearer " + os.environ["RSI_SIM_SERVER_TOKEN"]

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

        def do_POST(self) -> None:
            if self.path != "/rpc" or self.headers["Authorization"] != bearer:
                self.send_error(404 if self.path != "/rpc" else 401)
                return
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = json.dumps(simulator.answer(body)).encode()
            try:
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(reply)))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(reply)
            except ConnectionError:
                pass  # the caller has cancelled

    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port} ", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
