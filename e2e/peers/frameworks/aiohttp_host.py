import msgpack
from aiohttp import web
from toy import BEARER, OPENING, REQUIRED, SESSION, declare, plan_answer, refusal

routes = web.RouteTableDef()


@web.middleware
async def authorise(request, handler):
    if request.headers.get("Authorization") != BEARER:
        return web.json_response(refusal("unauthorized"), status=401)
    return await handler(request)


@routes.get("/healthz")
async def healthz(request):
    return web.json_response(declare())


@routes.post("/v1/sessions")
async def open_session(request):
    if (await request.json()).keys() != OPENING:
        return web.json_response(refusal("input_error"), status=400)
    return web.json_response(SESSION)


@routes.post("/v1/sessions/{id}/invoke")
async def invoke(request):
    if msgpack.unpackb(await request.read()).keys() != REQUIRED:
        return web.json_response(refusal("input_error"), status=400)
    answer = plan_answer()
    return web.Response(body=msgpack.packb(answer), content_type="application/msgpack")


@routes.delete("/v1/sessions/{id}")
async def close_session(request):
    return web.json_response({"ok": True})


app = web.Application()
app.middlewares.append(authorise)
app.add_routes(routes)
