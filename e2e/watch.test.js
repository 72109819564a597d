// hostcheck watch between real Python clients and servers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { faults, robot } from "./robot-support.js";
import { hostcheck, hostcheckPath, pythonPath, root, run, scratch, serve, statuses } from "./support.js";

const python = (file, ...args) => [pythonPath, join(root, "e2e/peers", file), ...args];
const arm = (...args) => python("watched_robot.py", ...args);
const KEY = "example-key";

async function watch(args, command, env = {}) {
  const all = ["watch", "--json", ...args, "--", ...command];
  const result = await run(hostcheckPath, all, { env: { no_proxy: "*", ...env } });
  return { ...result, report: JSON.parse(result.stdout) };
}

async function referenceHost(t, ...args) {
  const host = await serve(hostcheckPath, ["reference-host", "--port", "0", ...args]);
  t.after(host.stop);
  return host.url;
}

function assertSound({ status, report, stderr }, contract) {
  assert.deepEqual([status, faults(report), report.contract], [0, [], contract], stderr);
  assert.doesNotMatch(stderr, /^(FAIL|WARN)/m);
}

async function until(holds) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 1200, `never ${holds}`);
    await sleep(50);
  }
}

async function exitStatus(child) {
  await until(() => child.exitCode !== null);
  return child.exitCode;
}

test("the stock openpi client and a sound server pass, and the key is in no file", async (t) => {
  const [har, html] = ["run.har", "report.html"].map((name) => join(scratch(), name));
  const result = await watch(["--url", await robot(t, "api-key"), "--har", har, "--html", html], arm(), { KEY });
  assertSound(result, "openpi.policy");
  assert.match(result.stderr, /^step 9$/m);
  for (const text of [result.stdout, result.stderr, readFileSync(har, "utf8"), readFileSync(html, "utf8")]) {
    assert.ok(!text.includes(KEY));
  }
  assert.deepEqual(statuses((await hostcheck([har])).report), statuses(result.report));
});

test("with no URL, the reference host answers what the client speaks", async () => {
  assertSound(await watch([], arm("own-keys")), "openpi.policy");
  const har = join(scratch(), "run.har");
  const car = await watch(["--har", har], python("watched_car.py"), { KEY });
  assertSound(car, "simforge.model-host/v1");
  assert.ok(!readFileSync(har, "utf8").includes(KEY));
  assert.deepEqual(statuses((await hostcheck([har])).report), statuses(car.report));
});

test("a client's mistake is the client's", async () => {
  const { status, report } = await watch([], arm("float-pictures"));
  const blamed = report.checks.filter((check) => ["warn", "fail"].includes(check.status));
  assert.deepEqual([status, blamed.map((check) => check.party)], [1, ["client"]]);
});

test("a host's fault fails the watch", async (t) => {
  const url = await referenceHost(t, "--fault", "nan-waypoint");
  const { status, report } = await watch(["--url", url], python("watched_car.py"), { KEY });
  assert.equal(status, 1);
  assert.match(faults(report).join(), /^fail invoke\.\w+$/);
});

test("a server that closes on a large request is blamed, though the client fails too", async (t) => {
  const { status, report } = await watch(["--url", await robot(t, "small-max-size")], arm());
  assert.deepEqual([status, faults(report)], [1, ["fail openpi.frame.one_reply"]]);
});

test("a finding is printed once while the client runs, and an interrupt gives the report", async (t) => {
  const url = await referenceHost(t, "--contract", "openpi", "--fault", "nan");
  const args = ["watch", "--url", url, "--", ...arm("endless")];
  const { child, output } = await serve(hostcheckPath, args, { env: { no_proxy: "*" } });
  await until(() => /^FAIL [\s\S]*^step 30$/m.test(output()));
  assert.equal(output().match(/^FAIL /gm).length, 1);
  child.kill("SIGINT");
  assert.equal(await exitStatus(child), 1);
  await until(() => /^FAIL: openpi/m.test(output()));
});

test("--for ends the watch and its command, which is nobody's fault", async () => {
  assertSound(await watch(["--for", "8s"], arm("endless")), "openpi.policy");
});

test("a command that fails, cannot start or never connects is no pass", async () => {
  for (const [command, error] of [
    [["sh", "-c", '"$@"; exit 3', "sh", ...arm()], /command failed \(exit status 3\)/],
    [[join(scratch(), "missing")], /could not start/],
    [["true"], /no client connected/],
  ]) {
    const { status, report } = await watch([], command);
    assert.deepEqual([status, faults(report)], [2, []]);
    assert.match(report.error, error);
  }
});

test("a client that retries after a refusal waits for a server that is still loading", async (t) => {
  const vacancy = createServer().listen(0, "127.0.0.1");
  await once(vacancy, "listening");
  const port = String(vacancy.address().port);
  await once(vacancy.close(), "close");
  const args = ["watch", "--url", `ws://127.0.0.1:${port}`, "--", ...arm()];
  const { child, output } = await serve(hostcheckPath, args, { env: { no_proxy: "*" }, ready: /refused; waiting/ });
  await referenceHost(t, "--contract", "openpi", "--port", port);
  assert.equal(await exitStatus(child), 0);
  assert.match(output(), /the server is down[\s\S]*the server is up/);
});
