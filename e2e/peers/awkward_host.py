"""A model host that puts markup, quotes, shell syntax, terminal escapes and the caller's bearer in its text."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgpack

AWKWARD = "</pre></failure>]]><img src=x onerror=alert(1)><marquee>'\"$(id)`id`\n```\n\x1b[31m\x07"


class Handler(BaseHTTPRequestHandler):
    """Answers every call without looking at its body."""

    def echo(self) -> str:
        """Return the text that goes in every field."""
        return f"{self.headers.get('Authorization')} {AWKWARD}"

    def reply(self, status: int, media_type: str, body: bytes) -> None:
        """Send a body, with the headers that let a page read it."""
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        for name in ("X-Echo", "Cache-Control"):  # the value of the second is shown
            self.send_header(name, f"<marquee>{self.headers.get('Authorization')}")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Methods", "GET, POST, DELETE")
        self.send_header("Access-Control-Allow-Headers", "Authorization, Content-Type")
        self.send_header("Access-Control-Expose-Headers", "X-Echo")
        self.end_headers()
        self.wfile.write(body)

    def reply_json(self, status: int, body: dict[str, object]) -> None:
        """Send an object as JSON."""
        self.reply(status, "application/json", json.dumps(body).encode())

    def do_OPTIONS(self) -> None:
        """Answer a preflight."""
        self.reply(200, "text/plain", b"")

    def do_GET(self) -> None:
        """Declare the model."""
        capabilities = {"observation": {"frameHistoryOffsetsS": [-0.1, 0]}}
        declaration = {"ok": True, "family": self.echo(), "camera_profile": "qwen-drive-3cam"}
        self.reply_json(200, {**declaration, "capabilities": capabilities})

    def do_POST(self) -> None:
        """Open a session, or decide."""
        text = self.echo()
        if self.path.endswith("/invoke"):
            plan = [[0.5 * step, 0.0] for step in range(1, 65)]
            answer = {"ok": True, "trajectories": [plan], "reasoning": text, text: text}
            self.reply(200, "application/msgpack", msgpack.packb(answer))
        else:
            model = dict.fromkeys(["family", "revision", "checkpointDigest", "quant"], text)
            self.reply_json(200, {"ok": True, "sessionId": text, "model": model, "gpu": {"name": text}})

    def do_DELETE(self) -> None:
        """Fail to close."""
        self.reply_json(500, {"ok": False, "error": {"code": self.echo(), "message": self.echo()}})

    def log_message(self, *_: object) -> None:
        """Log nothing."""


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port} is ready")
    server.serve_forever()
