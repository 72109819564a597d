// Saved runs: ours in another program's reader and on the page, and a browser's in ours.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { download, dropFiles, openPage, runDemo, runLive, staticPath } from "./page-support.js";
import {
  devserverPath,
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

const token = "a-token-that-must-stay-out";
let browser;
let site;
before(async () => {
  browser = await launchChromium();
  site = await serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", staticPath]);
});
after(() => browser.close());

async function saveRun(contract, ...flags) {
  const host = await serve(hostcheckPath, ["reference-host", "--port", "0", "--contract", contract]);
  const path = join(scratch(), "run.har");
  const env = { SIMFORGE_MODEL_HOST_TOKEN: token, RSI_SIM_SERVER_TOKEN: token };
  const { report } = await hostcheck(["--url", host.url, "--contract", contract, "--har", path, ...flags], { env });
  host.stop();
  return { path, report, url: host.url };
}

async function readWithHaralyzer(path) {
  const { status, stdout, stderr } = await run(pythonPath, [join(root, "e2e/peers/read_har.py"), path]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test("haralyzer reads the calls and bodies of a saved run", async () => {
  const { path, url } = await saveRun("model-host", "--frame-size", "64x48");
  const { version, creator, entries } = await readWithHaralyzer(path);
  assert.deepEqual([version, creator], ["1.2", "hostcheck"]);
  assert.deepEqual([entries[0].method, entries[0].url, entries[0].status], ["GET", `${url}/healthz`, 200]);
  assert.equal(entries.filter(({ keys }) => keys.includes("trajectories")).length, 3);
  assert.ok(entries.every(({ year }) => year > 2000));
});

test("haralyzer reads a run over a WebSocket", async () => {
  const { entries } = await readWithHaralyzer((await saveRun("loongforge")).path);
  assert.equal(entries[0].status, 101);
  assert.ok(entries[0].frames > 2);
});

test("a run that the command saved gives its report again, in the command and on the page", async () => {
  const page = await openPage(browser, site.url);
  for (const contract of ["model-host", "loongforge", "openpi", "benchkit"]) {
    const { path, report } = await saveRun(contract, "--frame-size", "64x48");
    assert.ok(report.ok, contract);
    assert.ok(!readFileSync(path, "utf8").includes(token));
    assert.deepEqual((await hostcheck([path])).report, report);
    assert.deepEqual(await dropFiles(page, [path]), report);
  }
  await page.close();
});

test("a run that the page saved gives its report again in the command", async () => {
  const page = await openPage(browser, site.url);
  const report = await runDemo(page, "nan-waypoint");
  const path = join(scratch(), "run.har");
  writeFileSync(path, await download(page, "Save run"));
  assert.equal(statuses(report)["invoke.trajectories"], "fail");
  assert.deepEqual((await hostcheck([path])).report, report);
  await page.close();
});

test("Chromium's HAR of a whole run, probes and all, is judged like that run", async () => {
  const { hosts } = await (await fetch(`${site.url}/devserver.json`)).json();
  const path = join(scratch(), "browser.har");
  const page = await openPage(browser, site.url, { recordHar: { path, urlFilter: /^(?!.*\.wasm)/ } });
  const live = await runLive(page, hosts["model-host"], { token, frameSize: "64x48" });
  await page.context().close();
  assert.equal(live.summary.pass, 21);
  assert.ok(readFileSync(path, "utf8").includes(token));

  const { status, report, stdout } = await hostcheck([path]);
  assert.equal(status, 0, stdout);
  assert.ok(!stdout.includes(token));
  // Whether a probe can be told from a decision depends on how much of its request the browser kept.
  const probes = ["invoke.refusal", "invoke.unknown_fields", "session.unknown_fields"];
  for (const check of report.checks) {
    assert.ok(check.status === "pass" || (probes.includes(check.id) && check.status === "skipped"), check.id);
  }
});
