"""Serves each host whose source arrives as a JSON line on stdin, and prints its URL. One process imports once."""

import asyncio
import json
import logging
import socket
import sys
import threading

import uvicorn
from aiohttp import web
from flask import Flask
from werkzeug.serving import make_server


def serve(app, listener):
    if isinstance(app, Flask):
        make_server("127.0.0.1", 0, app, threaded=True, fd=listener.fileno()).serve_forever()
    elif isinstance(app, web.Application):
        web.run_app(app, sock=listener, print=None, handle_signals=False, loop=asyncio.new_event_loop())
    else:
        uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


logging.disable()
for line in sys.stdin:
    names = {"__name__": "host"}
    try:
        exec(json.loads(line), names)
    except Exception as error:
        print(repr(error), flush=True)
        continue
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=serve, args=(names["app"], listener), daemon=True).start()
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
