// Real hosts from real Chromium: the diagnosis without CORS, and a pass with the very snippet that the page shows.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertConforms, env, faults, peers, startDevserver, startFrameworks, token } from "./cors-support.js";
import { listen, openPage, runLive, staticPath } from "./page-support.js";
import { hostcheckPath, launchChromium, run, scratch, serve } from "./support.js";

const frameworks = startFrameworks();
const site = await startDevserver();
const browser = await launchChromium();
const page = await openPage(browser, site.url);
after(async () => {
  frameworks.stop();
  await browser.close();
});

const check = (url, on = page, options = {}) => runLive(on, url, { token, frameSize: "64x36", ...options });
const shown = (label, on = page) => on.locator(`.help pre[aria-label="${label}"]`).textContent();

/** Checks a host that the browser blocks, and asserts that the host is not blamed and that these causes are on show. */
async function assertBlocked(url, causes, options) {
  const report = await check(url, page, options);
  assert.deepEqual({ ok: report.ok, faults: faults(report) }, { ok: false, faults: [] });
  const titles = await page.locator(".help-causes strong").allTextContents();
  assert.equal(titles.length, causes.length, report.error);
  for (const [i, cause] of causes.entries()) {
    assert.match(titles[i], cause);
    assert.match(report.error, cause);
  }
  return report;
}

const NO_CORS = [/no CORS headers for this page/, /checked ahead of CORS/, /redirects/, /error that has no CORS/];
const BARE_ERROR = [/error that has no CORS/, /dropped the connection/];
const CRASH = { "answer = plan_answer()": "answer = 1 / 0" };

for (const framework of ["FastAPI", "Flask", "aiohttp"]) {
  test(`${framework} is diagnosed, passes with the command line shown, and passes with the snippet shown`, async () => {
    await assertBlocked(await frameworks.host(framework), NO_CORS);
    const path = `${dirname(hostcheckPath)}:${process.env.PATH}`;
    const command = await run("sh", ["-c", `${await shown("hostcheck command")} --json`], {
      env: { ...env, PATH: path },
    });
    assertConforms(JSON.parse(command.stdout));

    const snippet = await shown(`${framework} snippet`);
    assert.ok(snippet.includes(`"${site.url}"`));
    assertConforms(await check(await frameworks.host(framework, {}, snippet)));
    for (const debug of framework === "Flask" ? ["", "app.debug = True"] : [""]) {
      const crashed = await check(await frameworks.host(framework, CRASH, `${snippet}\n${debug}`));
      assert.deepEqual(faults(crashed), ["invoke.accepted fail"], `the snippet keeps CORS on a 500 ${debug}`);
    }
  });
}

test("the Go snippet compiles, and lets the page in", async () => {
  const behind = await frameworks.host("Flask");
  await assertBlocked(behind, NO_CORS);
  const cwd = scratch();
  writeFileSync(join(cwd, "main.go"), `${readFileSync(join(peers, "go_host.go.txt"))}\n${await shown("Go snippet")}\n`);
  const built = await run("go", ["build", "-o", "host", "main.go"], { cwd });
  assert.equal(built.status, 0, built.stderr);
  assertConforms(await check((await serve(join(cwd, "host"), [behind])).url));
});

test("the snippet works for the offline file, whose origin is null", async () => {
  const offline = await openPage(browser, pathToFileURL(join(staticPath, "hostcheck.html")).href);
  await check(await frameworks.host("FastAPI"), offline);
  const snippet = await shown("FastAPI snippet", offline);
  assert.match(snippet, /"null"/);
  assertConforms(await check(await frameworks.host("FastAPI", {}, snippet), offline));
  await offline.close();
});

const IMPORT = "from starlette.middleware.cors import CORSMiddleware\n";
const allow = (methods = '["*"]', headers = '["*"]') =>
  `allow_origins=["*"], allow_methods=${methods}, allow_headers=${headers}`;
const wrapped = (...args) => `${IMPORT}app = CORSMiddleware(app, ${allow(...args)})`;
const added = `${IMPORT}app.add_middleware(CORSMiddleware, ${allow()})`;
const SKIP_OPTIONS = { "if request.headers": 'if request.method != "OPTIONS" and request.headers' };
const aiohttpCORS = (routes) => `import aiohttp_cors
cors = aiohttp_cors.setup(app, defaults={"*": aiohttp_cors.ResourceOptions(allow_headers="*")})
for route in list(app.router.routes()):
    if ${routes}: cors.add(route)`;

const traps = {
  "auth is added after CORS": ["FastAPI", { "app = FastAPI()": `app = FastAPI()\n${added}` }, "", NO_CORS],
  "another origin is allowed": ["FastAPI", {}, wrapped().replace("*", "https://docs.example"), NO_CORS],
  "add_middleware leaves a 500 bare": ["FastAPI", CRASH, added, BARE_ERROR],
  "Authorization is not allowed": ["FastAPI", {}, wrapped(undefined, "[]"), [/not allow the Authorization/]],
  "only GET is allowed": ["FastAPI", {}, wrapped('["GET"]'), [/not allow POST/, /left out/, /error that has no CORS/]],
  "DELETE is not allowed": ["FastAPI", {}, wrapped('["GET", "POST"]'), [/not allow DELETE/]],
  "only the 401 is bare": [
    "FastAPI",
    { ...SKIP_OPTIONS, "app = FastAPI()": `app = FastAPI()\n${added}` },
    "",
    [/401 has no CORS/],
  ],
  "flask-cors with auth on OPTIONS": [
    "Flask",
    {},
    "import flask_cors; flask_cors.CORS(app)",
    [/checked ahead of CORS/, /not allow the Authorization/],
  ],
  "Content-Type is not allowed": [
    "Flask",
    SKIP_OPTIONS,
    'import flask_cors; flask_cors.CORS(app, allow_headers=["Authorization"])',
    [/not allow the Content-Type/],
  ],
  "aiohttp-cors misses a route": [
    "aiohttp",
    SKIP_OPTIONS,
    aiohttpCORS("route.handler is not invoke"),
    [/error that has no CORS/, /left out/, /dropped the connection/],
  ],
};
for (const [name, [framework, edits, tail, causes]] of Object.entries(traps)) {
  test(`${framework}: ${name}`, async () => {
    await assertBlocked(await frameworks.host(framework, edits, tail), causes);
  });
}

test("a host that is down reads as nothing answering, with no word of CORS", async () => {
  const gone = await listen(() => {});
  gone.stop();
  const report = await assertBlocked(gone.url, [/not running/, /Resource-Policy/]);
  assert.match(report.error, /^nothing answered at /);
  assert.doesNotMatch(await page.locator(".help").textContent(), /CORS/);
});

test("the probes carry no body, and reach only /healthz, beside Detect's handshake", async () => {
  const seen = [];
  const host = await listen((request, response) => {
    seen.push(`${request.method} ${request.url} ${request.headers.upgrade ?? request.headers["content-length"] ?? 0}`);
    response.end();
  });
  await assertBlocked(host.url, NO_CORS);
  assert.deepEqual(new Set(seen), new Set(["OPTIONS /healthz 0", "GET /healthz 0", "GET / websocket"]));
});

test("a WebSocket URL that serves plain HTTP, and one where nothing listens", async () => {
  const host = await listen((_, response) => response.end());
  const url = host.url.replace("http", "ws");
  for (const says of [/but no WebSocket opened/, /^nothing answered/]) {
    const report = await runLive(page, url, { contract: "loongforge" });
    assert.match(report.error, says);
    assert.match(await shown("hostcheck command"), /^hostcheck --url ws:.* --contract loongforge/);
    assert.equal(await page.locator(".help-ways > li").count(), 2);
    host.stop();
  }
});
