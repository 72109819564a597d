// LoongForge and openpi, from Chromium and from the command, against a Python server that shares no code with them.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import {
  chooseContract,
  download,
  dropFiles,
  openPage,
  openTab,
  runDemo,
  runLive,
  serveStatic,
} from "./page-support.js";
import { peer as anyPeer } from "./robot-support.js";
import {
  hostcheck,
  hostcheckPath,
  launchChromium,
  pythonPath,
  root,
  run,
  scratch,
  serve,
  statuses,
} from "./support.js";

const peer = (...args) => serve(pythonPath, [join(root, "e2e/peers/policy_server.py"), ...args]);
const faults = (report) =>
  Object.fromEntries(Object.entries(statuses(report)).filter(([, status]) => status === "warn" || status === "fail"));

let browser, site, page;
before(async () => {
  [browser, site] = await Promise.all([launchChromium(), serveStatic()]);
  page = await openPage(browser, site.url);
});
after(async () => {
  await browser.close();
  assert.deepEqual(page.problems, []);
});

const checkHost = (url, options) =>
  page.evaluate(async (args) => (await import("./hostcheck.js")).checkHost(...args), [url, options]);

for (const [dialect, mistake, expected] of [
  ["loongforge", "", {}],
  ["loongforge", "str-keys", { "lf.array.keys": "fail" }],
  ["loongforge", "float64", { "lf.actions.dtype": "warn" }],
  ["loongforge", "nan", { "lf.actions.finite": "fail" }],
  ["loongforge", "keeps-chunk", { "lf.cache.reset": "fail" }],
  ["loongforge", "crash", { "lf.frame.binary": "fail" }],
  ["loongforge", "twice", { "lf.frame.one_reply": "fail" }],
  ["loongforge", "max-size", { "lf.frame.one_reply": "fail" }],
  ["openpi", "", {}],
  ["openpi", "str-keys", { "openpi.array.keys": "fail" }],
  ["openpi", "twice", { "openpi.frame.one_reply": "fail" }],
]) {
  test(`the page and the command agree on ${dialect} with ${mistake || "no mistake"}`, async (t) => {
    const server = await peer(dialect, "--mistake", mistake);
    t.after(server.stop);
    const [flag, value] = dialect === "openpi" ? ["observation", "droid"] : ["benchmark", "libero"];
    const { report } = await hostcheck(["--url", server.url, "--deep", `--${flag}`, value]);
    assert.deepEqual(faults(report), expected);
    assert.equal(report.dialect.toLowerCase(), dialect);
    if (!mistake) assert.ok(report.complete);
    assert.deepEqual(statuses(await checkHost(server.url, { deep: true, [flag]: value })), statuses(report));
  });
}

test("the command reads the health port", async (t) => {
  const server = await peer("loongforge");
  t.after(server.stop);
  const { report } = await hostcheck(["--url", server.url, "--health-port", new URL(server.url).port]);
  assert.equal(statuses(report)["lf.health.status"], "pass");
});

for (const wire of ["starvla", "roboarena", "behavior"]) {
  test(`a page finds and judges ${wire}`, async (t) => {
    const report = await checkHost(await anyPeer(t, "relative_server.py", wire), {});
    assert.deepEqual([report.contract, report.ok, faults(report)], [`${wire}.policy`, true, {}]);
  });
}

test("a live run in the page draws the chain and the chunk, and its saved run gives the same verdict", async (t) => {
  const server = await peer("loongforge");
  t.after(server.stop);
  const report = await runLive(page, server.url, { contract: "loongforge", benchmark: "calvin" });
  assert.deepEqual(faults(report), { "lf.compat.decoder": "warn" });
  assert.match(await page.locator(".hv-chain-warn").innerText(), /axis_angle_to_calvin_abs[\s\S]*silent fallback/);
  await page.locator(".hv-plots svg").first().waitFor();
  assert.equal(await page.locator(".hv-plots svg").count(), 3);

  const saved = join(scratch(), "run.har");
  writeFileSync(saved, await download(page, "Save run"));
  const again = await hostcheck([saved]);
  const verdict = ({ checks }) => checks.map(({ id, status, message }) => [id, status, message]);
  assert.deepEqual(verdict(again.report), verdict(report));
});

test("a crash is shown as text, with its last line first", async (t) => {
  const server = await peer("loongforge", "--mistake", "crash");
  t.after(server.stop);
  await runLive(page, server.url, { contract: "loongforge", benchmark: "" });
  assert.match(await page.locator("#result").innerText(), /"MemoryError: <b>out of memory<\/b>": the server crashed/);
});

test("dropped frames are recognised, and judged as the command judges them", async () => {
  await chooseContract(page, "model-host");
  for (const [dialect, prefix] of [
    ["loongforge", "mock-"],
    ["openpi", "0"],
  ]) {
    const folder = join(root, "checks/loongforge/testdata", dialect);
    const files = readdirSync(folder).flatMap((name) => (name.startsWith(prefix) ? [join(folder, name)] : []));
    const report = await dropFiles(page, files);
    assert.equal(report.dialect.toLowerCase(), dialect);
    const failed = report.checks.filter(({ status }) => status === "fail").map(({ id, party }) => `${party} ${id}`);
    assert.deepEqual(failed, dialect === "openpi" ? ["client request.raised"] : []);
    assert.deepEqual(statuses(report), statuses((await hostcheck(files)).report));
  }
});

test("the reference server has the same fault in the page and on a port", async (t) => {
  const flags = ["--contract", "loongforge", "--fault", "zero-rotation"];
  const server = await serve(hostcheckPath, ["reference-host", "--port", "0", ...flags]);
  t.after(server.stop);
  const expected = { "lf.actions.rot6d": "fail" };
  await openTab(page, "Demo");
  assert.deepEqual(faults(await runDemo(page, "zero-rotation", "loongforge")), expected);
  assert.deepEqual(faults(await checkHost(server.url, {})), expected);
  const { status, stdout } = await run(hostcheckPath, ["--url", server.url]);
  assert.equal(status, 1);
  assert.match(stdout, /^FAIL lf\.actions\.rot6d/m);
});
