// The Live host and Demo tabs, and the browser's transports, in Chromium.
import assert from "node:assert/strict";
import { request as forward } from "node:http";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { hostcheck, launchChromium, statuses } from "./support.js";

const { failed } = ui;
const browser = await launchChromium();
const site = await ui.serveStatic();
const host = await ui.referenceHost();
const small = { frameSize: "64x48" };
after(() => browser.close());

const open = (t) => ui.openForTest(t, browser, `${site.url}/`);

/** The reference host behind a server that logs each call, and lets `invoke` answer decisions in its place. */
async function tamper(t, invoke) {
  const calls = [];
  const server = await ui.listen((request, response) => {
    const pass = () => {
      const { method, headers } = request;
      request.pipe(
        forward(host.url + request.url, { method, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
        ),
      );
    };
    if (request.method === "OPTIONS") return pass();
    calls.push(`${request.method} ${request.url.replace(/sessions\/[^/]+/, "sessions/ID")}`);
    if (!request.url.endsWith("/invoke")) return pass();
    request.resume();
    invoke(response.setHeader("Access-Control-Allow-Origin", "*").setHeader("Content-Type", "application/msgpack"));
  });
  t.after(server.stop);
  return { url: server.url, calls };
}

test("the demo conforms, and a fault breaks its own check", async (t) => {
  const page = await open(t);
  const sound = await ui.runDemo(page);
  assert.deepEqual([sound.ok, sound.complete, sound.summary.pass], [true, true, 21]);
  assert.equal(await page.locator(".verdict h2").textContent(), "The host conforms");
  assert.deepEqual(failed(await ui.runDemo(page, "nan-waypoint")), ["invoke.trajectories"]);
  await page.getByRole("button", { name: "Show bytes" }).first().click();
  await page.locator(".hv-inspector").waitFor();
});

test("every contract's demo passes", async (t) => {
  const page = await open(t);
  for (const name of await page
    .locator('#contract option:not([value=""])')
    .evaluateAll((options) => options.map(({ value }) => value))) {
    const report = await ui.runDemo(page, "", name);
    assert.ok(report.ok && report.summary.pass > 5, `${name}: ${report.error ?? failed(report)}`);
  }
});

test("a cross-origin run agrees with the command, and its token is kept nowhere", async (t) => {
  const page = await open(t);
  const token = "s3cret-token-of-the-live-form";
  const faulty = await ui.referenceHost("--fault", "short-plan");
  const report = await ui.runLive(page, faulty.url, { token, decisions: 2, ...small });
  const command = await hostcheck(["--url", faulty.url, "--decisions", "2", "--frame-size", "64x48"]);
  assert.equal(report.summary.warn, 1);
  assert.deepEqual(statuses(report), statuses(command.report));
  assert.equal(page.workers().length, 2, "the run has a Worker of its own");
  const kept = [
    await page.locator("#result").innerHTML(),
    await page.evaluate(() => JSON.stringify([sessionStorage, localStorage])),
  ];
  for (const name of ["JSON", "JUnit", "HTML", "Markdown", "Save run"])
    kept.push(String(await ui.download(page, name)));
  for (const text of kept) assert.ok(text.length > 50 && !text.includes(token));
});

test("a run shows its progress, survives a paste, and a cancel still closes the session", async (t) => {
  const page = await open(t);
  const stuck = await tamper(t, () => {});
  await ui.fillLive(page, stuck.url, small);
  await page.click("#start");
  await page.locator("#step", { hasText: /^decision 1, \d/ }).waitFor();
  await page.locator('.rows [data-check="session.open"].is-pass').waitFor();
  assert.equal(await page.locator('.rows [data-check="invoke.accepted"]').getAttribute("class"), "is-pending");
  assert.equal((await ui.paste(page, ui.DECLARATION)).ok, true);
  await ui.openTab(page, "Live host");
  const report = await ui.nextReport(page, () => page.getByRole("button", { name: "Cancel" }).click());
  assert.match(report.error, /cancelled/);
  assert.deepEqual(failed(report), []);
  assert.equal(stuck.calls.at(-1), "DELETE /v1/sessions/ID");
});

test("a blocked request is no failure of the host", async (t) => {
  const page = await open(t);
  const noCors = await ui.listen((_, response) => response.end("{}"));
  const report = await ui.runLive(page, noCors.url);
  assert.deepEqual([report.ok, failed(report)], [false, []]);
  assert.match(report.error, /CORS/);
  await page.getByRole("region", { name: "Why the browser could not ask" }).waitFor();
});

test("a mistyped URL is named, and nothing is judged", async (t) => {
  const page = await open(t);
  await assert.rejects(ui.runLive(page, "ftp://127.0.0.1"), /takes a URL with http or https/);
  assert.equal(await page.locator(".verdict").count(), 0);
});

const chunk = Buffer.alloc(1 << 20);
for (const [name, options, misbehave, expected] of [
  ["never answers", { deadlineMs: 3000 }, () => {}, /within 3000 ms/],
  ["drips its answer", { deadlineMs: 3000 }, (response) => response.write("x"), /within 3000 ms/],
  ["redirects", {}, (response) => response.writeHead(307, { Location: "/elsewhere" }).end(), /redirect/],
  [
    "resets in the middle of the body",
    {},
    (response) => response.writeHead(200, { "Content-Length": 999 }).write("x", () => response.socket.end()),
    /broke before the answer was whole/,
  ],
  [
    "sends an endless body",
    {},
    (response) => response.on("drain", () => response.write(chunk)).write(chunk),
    /limit of 64 MiB/,
  ],
]) {
  test(`a host that ${name} ends the run with that finding, and the session is closed`, async (t) => {
    const page = await open(t);
    const bad = await tamper(t, misbehave);
    const report = await ui.runLive(page, bad.url, { decisions: 1, ...small, ...options });
    assert.equal(report.ok, false);
    assert.match(report.error ?? report.checks.find(({ status }) => status === "fail").message, expected);
    assert.equal(Boolean(report.error), name.includes("endless"), "only our own limit is not the host's failure");
    assert.ok(bad.calls.includes("DELETE /v1/sessions/ID"));
    assert.ok(!bad.calls.some((call) => call.includes("elsewhere")));
  });
}

test("a WebSocket URL moves the menu, and its first frame tells the dialect", async (t) => {
  const page = await open(t);
  for (const contract of ["loongforge", "openpi"]) {
    const server = await ui.referenceHost("--contract", contract);
    const report = await ui.runLive(page, server.url);
    const command = await hostcheck(["--url", server.url]);
    assert.equal(report.ok, true, report.error);
    assert.deepEqual(statuses(report), statuses(command.report));
    assert.equal(await page.getAttribute("#contract", "data-contract"), contract);
  }
  const report = await ui.runLive(page, site.url.replace("http", "ws"));
  assert.deepEqual([report.ok, failed(report)], [false, []]);
});

test("an episode is spent only after a confirmation, and leaving in the middle of it warns", async (t) => {
  const page = await open(t);
  const sim = await ui.referenceHost("--contract", "benchkit");
  const gate = { shut: false, held: [] };
  const bodies = [];
  const front = await ui.listen(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const { method, headers } = request;
    const pass = () =>
      forward(sim.url + request.url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ).end(body);
    bodies.push(String(body));
    if (gate.shut && /"step"/.test(body) && (await page.locator("#session").isVisible())) gate.held.push(pass);
    else pass();
  });
  t.after(front.stop);
  assert.equal((await ui.runLive(page, front.url, { contract: "benchkit" })).ok, true);
  const episode = await page.locator("#episode option").nth(1).getAttribute("value");
  const warns = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

  const asked = bodies.length;
  await page.selectOption("#episode", episode);
  await page.click("#start");
  assert.match(await page.getByRole("dialog").textContent(), /for good/);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  assert.deepEqual([bodies.length, await warns()], [asked, false]);

  gate.shut = true;
  await page.click("#start");
  await page.getByRole("button", { name: "Spend it for good" }).click();
  await page.locator("#session", { hasText: /holds session_id \S+/ }).waitFor();
  assert.equal(await warns(), true);
  await ui.nextReport(page, async () => {
    await page.click("#cancel");
    gate.shut = false;
    for (const pass of gate.held) pass();
  });
  assert.match(await page.locator("#session").textContent(), /has finished session_id/);
  assert.deepEqual([await warns(), await page.inputValue("#episode")], [false, ""]);
});

test("a reload in the middle of an episode finishes its session", async (t) => {
  const page = await open(t);
  const sim = await ui.referenceHost("--contract", "benchkit");
  const front = await ui.listen(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const { method, headers } = request;
    if (/"op":\s*"reset"/.test(body)) return;
    forward(sim.url + request.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ).end(body);
  });
  t.after(front.stop);
  await ui.runLive(page, front.url);
  const [first, second] = await page.locator("#episode option + option").evaluateAll((all) => all.map((o) => o.value));
  await page.selectOption("#episode", first);
  await page.click("#start");
  await page.getByRole("button", { name: "Spend it for good" }).click();
  await page.locator("#step", { hasText: "reset" }).waitFor();
  await page.reload();
  await page.locator("#left-open", { hasText: "is closed" }).waitFor();
  const { report } = await hostcheck(["--url", sim.url, "--spend-episode", second]);
  assert.deepEqual([report.error, report.ok], [undefined, true]);
});

test("checkHost takes the command's flags, and a signal", async (t) => {
  const page = await open(t);
  const stuck = await tamper(t, () => page.evaluate(() => window.controller.abort()));
  const [sound, cancelled, early] = await page.evaluate(
    async ([url, stuckUrl]) => {
      const { checkHost } = await import("./hostcheck.js");
      const options = { frameSize: "64x48", cameraIds: "0, 1,2,6", token: "any" };
      window.controller = new AbortController();
      return [
        await checkHost(url, options),
        await checkHost(stuckUrl, { ...options, signal: window.controller.signal }),
        await checkHost(url, { ...options, signal: AbortSignal.abort() }),
      ];
    },
    [host.url, stuck.url],
  );
  assert.deepEqual([sound.ok, sound.complete], [true, true], JSON.stringify(failed(sound)));
  assert.match(cancelled.error, /cancelled/);
  assert.equal(stuck.calls.at(-1), "DELETE /v1/sessions/ID");
  assert.deepEqual([early.summary.pass, early.error], [0, "the run was cancelled"]);
});
