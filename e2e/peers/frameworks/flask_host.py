import msgpack
from flask import Flask, Response, request
from toy import BEARER, OPENING, REQUIRED, SESSION, declare, plan_answer, refusal

app = Flask(__name__)


@app.before_request
def authorise():
    if request.headers.get("Authorization") != BEARER:
        return refusal("unauthorized"), 401


@app.get("/healthz")
def healthz():
    return declare()


@app.post("/v1/sessions")
def open_session():
    return SESSION if request.json.keys() == OPENING else (refusal("input_error"), 400)


@app.post("/v1/sessions/<session_id>/invoke")
def invoke(session_id):
    if msgpack.unpackb(request.data).keys() != REQUIRED:
        return refusal("input_error"), 400
    answer = plan_answer()
    return Response(msgpack.packb(answer), content_type="application/msgpack")


@app.delete("/v1/sessions/<session_id>")
def close_session(session_id):
    return {"ok": True}
