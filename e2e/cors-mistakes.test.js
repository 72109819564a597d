// The usual mistakes, made in real frameworks. Each gets its finding, and the Python that the finding shows mends it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertConforms, env, faults, startFrameworks } from "./cors-support.js";
import { hostcheck } from "./support.js";

const frameworks = startFrameworks();
after(frameworks.stop);

const ANSWER = "answer = plan_answer()";
const PACK = "msgpack.packb(answer)";
const RESPOND = {
  FastAPI: `return Response(${PACK}, media_type="application/msgpack")`,
  Flask: `return Response(${PACK}, content_type="application/msgpack")`,
  aiohttp: `return web.Response(body=${PACK}, content_type="application/msgpack")`,
};
const HANDLER = "@app.exception_handler(RequestValidationError)\n";
const GUARD = 'if decision.keys() != REQUIRED:\n        return JSONResponse(refusal("input_error"), 400)';
const AUTH = '@app.middleware("http")\n';
const OFFSETS = "return declare()";
const indent = (code) => code.replaceAll("\n", "\n    ");

/** The line of a finding's code that is meant for a framework: its own if it has one, or else the first. */
function lineFor(framework, code) {
  const own = new RegExp(`^(.*?) *# [\\w, ]*${framework}[\\w, ]*$|# ${framework}: (.*)$`, "m").exec(code);
  return own?.[1] || own?.[2]?.replace(/^(?!return)/, "return ") || code.split("\n")[0];
}

/** A mistake in the answer's content. The suggested code runs right after it. */
function inAnswer(name, mistake, fault, says) {
  const made = `${ANSWER}; plans = predict(); text = "Straight on."; ${mistake}`;
  return {
    name,
    edits: { [ANSWER]: made },
    fault,
    says,
    mend: (code) => ({ [ANSWER]: `${made}\n    ${indent(code)}` }),
  };
}

const plans = (value) => `plans = ${value}; answer["trajectories"] = plans.tolist()`;
const badPlans = "invoke.trajectories fail";
const mistakes = [
  inAnswer(
    "a packed array",
    'answer["trajectories"] = {b"nd": True, b"type": "<f4", b"kind": b"", b"shape": plans.shape, b"data": plans.tobytes()}',
    badPlans,
    /packed float32 \[1,64,3\]/,
  ),
  inAnswer("batch axes", plans("plans[None, None]"), badPlans, /\[1,1,1,64,3\]/),
  inAnswer("no plan axis", `plan = plans[0]; ${plans("plan")}`, badPlans, /\[64,3\]/),
  inAnswer("transposed plans", plans("plans.transpose(0, 2, 1)"), badPlans, /\[1,3,64\]/),
  inAnswer("flat plans", plans("plans.reshape(1, -1)"), badPlans, /\[1,192\]/),
  inAnswer("one flat list", `plan = plans.ravel(); ${plans("plan")}`, badPlans, /\[192\]/),
  inAnswer("a fourth value", plans("np.pad(plans, [(0, 0), (0, 0), (0, 1)])"), badPlans, /4 value/),
  inAnswer("bare reasoning", 'answer["reasoning"] = text', "invoke.reasoning warn", /bare string/),
  inAnswer("nested reasoning", 'reasoning = answer["reasoning"] = [[[text]]]', "invoke.reasoning warn", /nested/),
  { ...inAnswer("NaN", `plans[0, 3:] = np.nan; ${plans("plans")}`, badPlans, /\[0\]\[3\]\[0\].*182 more/), mend: null },
  inAnswer("bytes keys", "answer = {k.encode(): v for k, v in answer.items()}", "invoke.accepted fail", /b'ok'/),
  {
    name: "a numpy scalar",
    edits: { [ANSWER]: `${ANSWER} | {"timings": {"s": np.float32(1)}}` },
    fault: "invoke.accepted fail",
    says: /500.*numpy/,
    mend: (code) => ({ [PACK]: code }),
  },
  {
    name: "single floats",
    edits: { [PACK]: "msgpack.packb(answer, use_single_float=True)" },
    fault: "invoke.cadence warn",
    says: /0\.10000000149.*float32/,
    mend: (code) => ({ [PACK]: code }),
  },
  {
    name: "FastAPI's own 422",
    edits: { [HANDLER]: "" },
    fault: "session.unknown_fields warn",
    says: /FastAPI.*no error\.code/,
    mend: (code) => ({ [HANDLER]: `${code}\n` }),
  },
  {
    name: "pydantic ignores extra fields",
    edits: { ', extra="forbid"': "" },
    fault: "session.unknown_fields warn",
    says: /accepted.*extra="forbid"/,
    mend: (code) => ({ "class Opening(BaseModel):": code.replace(" ...", "") }),
  },
  {
    name: "a KeyError on the missing history",
    edits: { [GUARD]: 'decision["ego_history_xyz"]\n    if decision.keys() - REQUIRED: return refusal("input_error")' },
    fault: "invoke.refusal fail",
    says: /500/,
    mend: (code) => ({ 'decision["ego_history_xyz"]': indent(code) }),
  },
  {
    name: "the decision is read as JSON",
    edits: {
      "request: Request):\n    decision = msgpack.unpackb(await request.body())": "decision: dict):",
      [HANDLER]: "",
      "opening: Opening):": 'opening: dict):\n    if len(opening) > 2: return refusal("input_error")',
    },
    fault: "invoke.accepted fail",
    says: /FastAPI.*as JSON/,
  },
  {
    name: "403 for a missing bearer",
    edits: { "401)": "403)" },
    fault: "health.auth warn",
    says: /403.*401/,
  },
  {
    name: "HTTPBearer alone",
    edits: { [AUTH]: "", "FastAPI()": "FastAPI(dependencies=[fastapi.Depends(fastapi.security.HTTPBearer())])" },
    fault: "health.auth warn",
    says: /HTTPBearer/,
    mend: (code) => ({
      "def healthz():": `def healthz(request: Request):\n    import secrets; TOKEN = BEARER[7:]\n    ${indent(code)}`,
    }),
  },
  {
    name: "response_model drops capabilities",
    edits: {
      '@app.get("/healthz")': `class Health(BaseModel):
    ok: bool
    family: str
    camera_profile: str
@app.get("/healthz", response_model=Health)`,
    },
    fault: "health.observation fail",
    says: /response_model/,
  },
  {
    name: "response_model adds nulls",
    edits: {
      '@app.get("/healthz")': `class Health(BaseModel, extra="allow"):
    horizon_s: float | None = None
@app.get("/healthz", response_model=Health)`,
    },
    fault: "health.horizon warn",
    says: /response_model/,
    mend: (code) => ({ "response_model=Health": `response_model=Health, ${code}` }),
  },
  {
    name: "np.arange leaves out the 0",
    edits: { [OFFSETS]: "return declare(np.arange(-0.3, 0, 0.1).tolist())" },
    fault: "health.observation fail",
    says: /np\.arange/,
    mend: (code) => ({ [OFFSETS]: `return declare(${code.replace(/#.*/, "")})` }),
  },
  ...Object.entries({
    FastAPI: ["return answer", /application\/json/],
    Flask: [`return ${PACK}`, /text\/html/],
    aiohttp: [`return web.Response(body=${PACK})`, /octet-stream/],
  }).map(([framework, [mistake, says]]) => ({
    name: "no media type",
    framework,
    edits: { [RESPOND[framework]]: mistake },
    fault: "invoke.content_type fail",
    says,
    mend: (code) => ({ [RESPOND[framework]]: lineFor(framework, code) }),
  })),
  ...Object.entries({ Flask: 'return {"ok": True}', aiohttp: 'return web.json_response({"ok": True})' }).map(
    ([framework, line]) => ({
      name: "None from DELETE",
      framework,
      edits: { [line]: "pass" },
      fault: "session.close fail",
      says: /None/,
      mend: (code) => ({ [line]: lineFor(framework, code) }),
    }),
  ),
  {
    name: "the 1 MiB cap on a body",
    framework: "aiohttp",
    args: ["--frame-size", "3840x2160"],
    edits: {},
    fault: "invoke.accepted fail",
    says: /413.*in front of the model/,
    mend: (code) => ({ "web.Application()": code }),
  },
];

async function check({ framework = "FastAPI", args = ["--frame-size", "64x36"] }, edits) {
  const imports = "import numpy as np, fastapi.security\nfrom toy import predict\nimport msgpack";
  const url = await frameworks.host(framework, { "import msgpack": imports, ...edits });
  return (await hostcheck(["--url", url, ...args], { env })).report;
}

for (const mistake of mistakes) {
  test(`${mistake.framework ?? "FastAPI"}: ${mistake.name}`, async () => {
    const report = await check(mistake, mistake.edits);
    const findings = report.checks.flatMap((c) => c.findings);
    const text = findings.map((f) => `${f.path} ${f.message} ${f.fix}`).join("\n");
    assert.deepEqual(faults(report), [mistake.fault], text);
    assert.equal(findings.length, 1, text);
    assert.match(text, mistake.says);
    if (mistake.mend) assertConforms(await check(mistake, { ...mistake.edits, ...mistake.mend(findings[0].code) }));
  });
}
