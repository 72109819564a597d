// vla-eval's released code, and GR00T and OpenVLA peers of our own, each against hostcheck's other end.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { faults } from "./robot-support.js";
import { hostcheck, hostcheckPath, pythonPath, root, run, scratch, serve, statuses } from "./support.js";

const files = { gr00t: "gr00t_peer.py", openvla: "openvla_peer.py", "vla-eval": "vla_eval_peer.py" };
const script = (wire) => join(root, "e2e/peers", files[wire]);
const env = { KEY: "a-key-for-the-robot-4471" };

async function start(t, program, args, options) {
  const server = await serve(program, args, options);
  t.after(server.stop);
  return server;
}
const peer = (t, wire, kind, options) => start(t, pythonPath, [script(wire), "serve", kind], options);
const reference = (t, wire, ...args) =>
  start(t, hostcheckPath, ["reference-host", "--contract", wire, "--port", "0", ...args], { env });

function assertSound({ status, report }, wire) {
  assert.deepEqual([status, faults(report), report.advice], [0, [], []], report.error);
  assert.equal(statuses(report)[`${wire}.actions.finite`], "pass");
}

for (const [wire, kinds] of Object.entries({
  gr00t: ["current", "npy", "flat", "n1.5"],
  openvla: ["sound", "datasets"],
  "vla-eval": ["sound", "camera"],
})) {
  for (const kind of kinds) {
    test(`${wire} (${kind}) is found from its address, and passes live and saved`, async (t) => {
      const server = await peer(t, wire, kind);
      const saved = join(scratch(), "run.har");
      assertSound(await hostcheck(["--url", new URL(server.url).host, "--har", saved]), wire);
      assertSound(await hostcheck([saved]), wire);
      assertSound(await hostcheck(["--url", server.url, "--contract", wire, "--clients", "2"]), wire);
      assert.doesNotMatch(server.output(), /kill|reset/);
    });
  }
}

test("a NaN from vla-eval's own server fails", async (t) => {
  const { status, report } = await hostcheck([
    "--url",
    (await peer(t, "vla-eval", "nan")).url,
    "--contract",
    "vla-eval",
  ]);
  assert.deepEqual([status, statuses(report)["vla-eval.actions.finite"]], [1, "fail"]);
});

for (const [wire, printed] of [
  ["vla-eval", /\(7,\) \['gripper', 'position', 'rotation'\]/],
  ["openvla", /\(7,\) \(7,\)/],
]) {
  test(`${wire}'s client runs against the reference host, and passes under watch`, async (t) => {
    const host = await reference(t, wire);
    const args = ["watch", "--json", "--url", host.url, "--", pythonPath, script(wire), "call"];
    const result = await run(hostcheckPath, args);
    const report = JSON.parse(result.stdout);
    assert.match(result.stderr, printed);
    assertSound({ ...result, report }, wire);
    assert.equal(statuses(report)[`${wire}.request`], "pass");
  });
}

for (const [kind, words] of [
  ["broken", /server's log.*only guessed/],
  ["other", /OpenVLA's route and other replies/],
]) {
  test(`a server with /act that is ${kind} gets no verdict and no blame`, async (t) => {
    const { status, report } = await hostcheck(["--url", (await peer(t, "openvla", kind)).url]);
    assert.deepEqual([status, faults(report)], [2, []]);
    assert.match(report.error, words);
  });
}

test("GR00T's token is sent in the body, and is in no output", async (t) => {
  const server = await peer(t, "gr00t", "current", { env });
  const keyless = await hostcheck(["--url", server.url]);
  assert.deepEqual([keyless.status, faults(keyless.report)], [2, []]);
  assert.match(keyless.report.error, /wants a key/);

  const out = scratch();
  const outputs = ["har", "junit", "markdown", "html"].flatMap((kind) => [`--${kind}`, join(out, kind)]);
  const result = await hostcheck(["--url", server.url, "--token-env", "KEY", "--reset", ...outputs], { env });
  assertSound(result, "gr00t");
  assert.equal(statuses(result.report)["gr00t.reset"], "pass");
  assertNoKey(out, result);
  const baseline = ["--baseline", join(out, "har"), "--reset"];
  assertSound(await hostcheck(["--url", server.url, "--token-env", "KEY", ...baseline], { env }), "gr00t");
});

function assertNoKey(folder, { stdout, stderr }) {
  for (const text of [stdout, stderr, ...readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))]) {
    const decoded = (text.match(/[\w+/]{24,}/g) ?? []).map((part) => Buffer.from(part, "base64").toString("latin1"));
    assert.ok(![text, ...decoded].some((part) => part.includes(env.KEY)));
  }
}

test("a pyzmq client runs against the reference host, and its saved messages are judged without their token", async (t) => {
  const host = await reference(t, "gr00t", "--token-env", "KEY");
  const [folder, out] = [scratch(), scratch()];
  const client = await run(pythonPath, [script("gr00t"), "call", host.url, folder], { env });
  assert.deepEqual(JSON.parse(client.stdout), { single_arm: [1, 16, 6], gripper: [1, 16, 1] });
  const saved = readdirSync(folder).map((name) => join(folder, name));
  const result = await hostcheck([...saved, "--har", join(out, "har"), "--html", join(out, "html")]);
  assertSound(result, "gr00t");
  assertNoKey(out, result);
});

test("a stuck GR00T server holds neither the deadline nor SIGTERM", { timeout: 60_000 }, async (t) => {
  const late = await hostcheck(["--url", (await peer(t, "gr00t", "stuck")).url, "--deadline-ms", "1500"]);
  assert.deepEqual([late.status, statuses(late.report)["gr00t.reply.one"]], [1, "fail"]);
  const server = await peer(t, "gr00t", "stuck");
  const child = spawn(hostcheckPath, ["--url", server.url], { stdio: "ignore" });
  while (!server.output().includes("get_action")) await sleep(20);
  child.kill("SIGTERM");
  await once(child, "exit");
});

test("watch says that it cannot stand in front of ZeroMQ", async () => {
  const { status, stderr } = await run(hostcheckPath, ["watch", "--contract", "gr00t", "--port", "0"]);
  assert.equal(status, 2);
  assert.match(stderr, /watch reads HTTP and WebSocket, and not tcp/);
});
