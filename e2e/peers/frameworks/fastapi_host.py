import msgpack
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from toy import BEARER, REQUIRED, SESSION, declare, plan_answer, refusal

app = FastAPI()


class Opening(BaseModel, extra="forbid"):
    camera_ids: list[int]
    seed: int


@app.middleware("http")
async def authorise(request, call_next):
    if request.headers.get("Authorization") != BEARER:
        return JSONResponse(refusal("unauthorized"), 401)
    return await call_next(request)


@app.exception_handler(RequestValidationError)
def refuse_invalid(request, error):
    return JSONResponse(refusal("input_error"), 400)


@app.get("/healthz")
def healthz():
    return declare()


@app.post("/v1/sessions")
def open_session(opening: Opening):
    return SESSION


@app.post("/v1/sessions/{session_id}/invoke")
async def invoke(session_id: str, request: Request):
    decision = msgpack.unpackb(await request.body())
    if decision.keys() != REQUIRED:
        return JSONResponse(refusal("input_error"), 400)
    answer = plan_answer()
    return Response(msgpack.packb(answer), media_type="application/msgpack")


@app.delete("/v1/sessions/{session_id}")
def close_session(session_id: str):
    return {"ok": True}
