// benchkit, against a Python server that shares no code with hostcheck.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dropFiles, dropFolder, fillLive, nextReport, openPage, runLive, staticPath } from "./page-support.js";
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

const token = "the-token-of-the-simulator-0123456789";
const env = { RSI_SIM_SERVER_TOKEN: token };
const captures = join(root, "checks/benchkit/testdata");

const simulator = (...args) => serve(pythonPath, [join(root, "e2e/peers/sim_server.py"), ...args], { env });
const command = (url, ...args) => hostcheck(["--contract", "benchkit", "--url", url, ...args], { env });
const withStatus = (report, status) => report.checks.filter((c) => c.status === status).map((c) => c.id);
const problems = (report) =>
  [report.error, ...withStatus(report, "fail"), ...withStatus(report, "warn")].filter(Boolean);

async function printed(server, text) {
  while (!server.output().includes(text)) await sleep(20);
}

let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

async function pageFor(server, { relay = true } = {}) {
  const args = ["--addr", "127.0.0.1:0", "--dir", staticPath, ...(relay ? ["--relay", server.url] : [])];
  return openPage(browser, (await serve(devserverPath, args)).url);
}

/** Writes a record of two episodes, one won and one lost, whose summary claims this rate. */
function writeRecord(rate) {
  const schema_version = "starvla-rsi.eval/v1";
  const lines = [true, false].map((success, i) => ({
    ...{ schema_version, episode: { id: `e${i}`, task: "lift", seed: i }, status: "completed", success },
    ...{ termination_reason: "runner:step_limit", duration_s: 1, metrics: { success } },
    ...{ policy_calls: 1, action_decisions: 1, environment_steps: 4 },
  }));
  const files = {
    "manifest.json": {
      ...{ schema_version, run_id: "r", policy: { name: "p" }, action_spec: { size: 2 } },
      benchmark: { name: "lift", version: "2", protocol_version: "lift/v2", source_revision: "none" },
      observation_spec: { privileged: false },
      protocol: { episode_ids: ["e0", "e1"], max_steps: 4, fail_fast: false },
    },
    "status.json": { status: "completed", episodes_written: 2 },
    "summary.json": {
      ...{ run_id: "r", benchmark: "lift", policy: "p", attempted: 2, completed: 2, errors: 0, successes: 1 },
      ...{ policy_calls: 2, selected_success_rate: rate },
    },
    "episodes.jsonl": lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    "episodes/0/result.json": lines[0],
    "episodes/1/result.json": lines[1],
    "episodes/1/front.mp4": "no video",
  };
  const folder = join(scratch(), "run");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

for (const dialect of "ABCD") {
  test(`the command checks dialect ${dialect} safely, and then spends an episode`, async () => {
    const server = await simulator("--dialect", dialect);
    const safe = await command(server.url);
    assert.deepEqual([safe.status, safe.report.dialect, problems(safe.report)], [0, dialect, []]);
    assert.deepEqual([...new Set(server.output().match(/served \w+/g))], ["served describe"]);

    const spent = await command(server.url, "--spend-episode", "lift-b", "--decisions", "9");
    assert.deepEqual([spent.status, spent.report.complete, problems(spent.report)], [0, true, []]);
    assert.equal(withStatus(spent.report, "pass").length, 45);
    assert.match(spent.report.checks.find((c) => c.id === "artifact.read").message, /^3 of 3/);
    assert.ok(!spent.stdout.includes(token));

    const again = await command(server.url, "--spend-episode", "lift-b");
    assert.deepEqual([again.status, withStatus(again.report, "fail")], [2, []]);
    server.stop();
  });
}

test("an interrupted command finishes its session", async () => {
  const release = join(scratch(), "release");
  const server = await simulator("--hold-step", release);
  const args = ["--contract", "benchkit", "--url", server.url, "--spend-episode", "lift-a"];
  const child = spawn(hostcheckPath, args, { env: { ...process.env, ...env } });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await printed(server, "holding");
  child.kill("SIGINT");
  await sleep(500);
  writeFileSync(release, "");
  await once(child, "close");
  assert.match(output, /session_id is "[0-9a-f]{32}", and the session is finished/);
  assert.deepEqual(problems((await command(server.url, "--spend-episode", "lift-b")).report), []);
});

test("the served reference simulator shows its faults over a real socket", async () => {
  for (const [fault, found] of Object.entries({ "": [], chunked: ["http.framing"], clips: ["action.vector"] })) {
    const args = ["reference-host", "--contract", "benchkit", "--port", "0", "--fault", fault];
    const host = await serve(hostcheckPath, args, { env });
    assert.deepEqual(problems((await command(host.url, "--spend-episode", "reach-0")).report), found);
    host.stop();
  }
});

test("a public validator accepts the recorded replies by our schema", async () => {
  const schema = join(root, "contract/benchkit/sim-server.v1.schema.json");
  for (const [name, results] of Object.entries({ "episode-ok": 12, "errors-lifecycle": 13 })) {
    const result = await run(pythonPath, [
      join(root, "e2e/peers/sim_schema.py"),
      schema,
      join(captures, `${name}.jsonl`),
    ]);
    assert.equal(Number(result.stdout), results, result.stderr);
  }
});

test("without the relay the page blames nobody, and gives the relay's command", async () => {
  const server = await simulator();
  const page = await pageFor(server, { relay: false });
  const report = await runLive(page, server.url, { token, contract: "benchkit" });
  assert.deepEqual([Boolean(report.error), withStatus(report, "fail")], [true, []]);
  assert.ok((await page.locator("#result").innerText()).includes(`--relay ${server.url}`));
  await page.close();
});

test("through the relay the page agrees with the command, and spends only after a confirmation", async () => {
  const server = await simulator("--leak");
  const page = await pageFor(server);
  assert.deepEqual(problems(await runLive(page, server.url, { token, contract: "benchkit" })), []);

  await fillLive(page, server.url, { spendEpisode: "lift-a" });
  await page.getByRole("button", { name: "Check host" }).click();
  assert.match(await page.getByRole("dialog").innerText(), /lift-a.*for good/s);
  await page.keyboard.press("Escape");
  assert.ok(!server.output().includes("served open"));

  const report = await runLive(page, server.url, { spendEpisode: "lift-a" });
  assert.deepEqual(problems(report), ["obs.leak"]);
  const direct = (await command(server.url, "--spend-episode", "lift-b")).report;
  assert.deepEqual(statuses(report), { ...statuses(direct), "http.framing": "skipped" });
  await page.getByRole("img", { name: /front, step 3/ }).waitFor();
  assert.match(await page.locator("#result").innerText(), /session_id\s+[0-9a-f]{32}/);
  assert.deepEqual(page.problems, []);
  await page.close();
});

test("mid-episode the page shows the session and guards the tab, and Cancel still finishes", async () => {
  const release = join(scratch(), "release");
  const server = await simulator("--hold-step", release);
  const page = await pageFor(server);
  const guarded = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await runLive(page, server.url, { token, contract: "benchkit" });
  assert.equal(await guarded(), false);

  await fillLive(page, server.url, { spendEpisode: "lift-c" });
  await page.getByRole("button", { name: "Check host" }).click();
  await page.getByRole("button", { name: "Spend it for good" }).click();
  await printed(server, "holding");
  await page
    .getByText(/step 1 \(session "[0-9a-f]{32}"\)/)
    .first()
    .waitFor();
  assert.equal(await guarded(), true);
  const report = await nextReport(page, async () => {
    await page.getByRole("button", { name: "Cancel", exact: true }).click();
    await page
      .getByText(/finish \(session/)
      .first()
      .waitFor();
    writeFileSync(release, "");
  });
  assert.match(report.error, /cancelled/);
  assert.deepEqual([statuses(report)["lifecycle.finished"], withStatus(report, "fail")], ["pass", []]);
  assert.equal(await guarded(), false);
  await page.close();
});

test("a record and a capture get one verdict from the command and the page", async () => {
  const page = await pageFor({}, { relay: false });
  const sound = await hostcheck([writeRecord(0.5)]);
  assert.deepEqual([sound.status, sound.report.complete], [0, true]);

  const folder = writeRecord(1);
  await run(pythonPath, ["-m", "zipfile", "-c", `${folder}.zip`, folder]);
  const { report } = await hostcheck([folder]);
  assert.deepEqual(problems(report), ["record.summary"]);
  assert.deepEqual(statuses((await hostcheck([`${folder}.zip`])).report), statuses(report));
  assert.deepEqual(statuses(await dropFiles(page, [`${folder}.zip`])), statuses(report));
  assert.deepEqual(statuses(await dropFolder(page, folder)), statuses(report));
  assert.match(await page.getByRole("row", { name: /selected_success_rate/ }).innerText(), /0\.5\s+✕ 1/);

  assert.deepEqual(problems(await dropFiles(page, [join(captures, "smoke-two-steps.jsonl")])), ["obs.step"]);
  await page.close();
});
