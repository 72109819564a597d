"""A FastAPI host with room for one session, whose first decision blocks the event loop until a file exists."""

import asyncio
import socket
import sys
import time
from pathlib import Path

import msgpack
import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

sys.path.insert(0, str(Path(__file__).parent / "frameworks"))
from toy import BEARER, OPENING, REQUIRED, SESSION, declare, plan_answer, refusal


async def authorise(request: Request):
    if request.headers.get("Authorization") != BEARER:
        raise HTTPException(401)


app = FastAPI(dependencies=[Depends(authorise)])
sessions = set()
go_on = Path(sys.argv[1])


@app.get("/healthz")
async def healthz():
    return declare()


@app.post("/v1/sessions")
async def open_session(request: Request):
    if (await request.json()).keys() != OPENING:
        return JSONResponse(refusal("input_error"), 400)
    if sessions:
        return JSONResponse(refusal("busy"), 409)
    sessions.add(SESSION["sessionId"])
    return SESSION


@app.post("/v1/sessions/{session_id}/invoke")
async def invoke(session_id: str, request: Request):
    if msgpack.unpackb(await request.body()).keys() != REQUIRED:
        return JSONResponse(refusal("input_error"), 400)
    print("thinking")
    while not go_on.exists():
        time.sleep(0.02)
    return Response(msgpack.packb(plan_answer()), media_type="application/msgpack")


@app.delete("/v1/sessions/{session_id}")
async def close_session(session_id: str, request: Request):
    await asyncio.sleep(0.1)
    if not await request.is_disconnected():  # as a proxy or a browser's preflight would have it
        sessions.discard(session_id)
    return {"ok": True}


listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]} ")
uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
