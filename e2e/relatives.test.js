// The relatives of openpi's wire are found and judged with no --contract, against servers that share no code with hostcheck.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { faults, peer } from "./robot-support.js";
import { hostcheck, hostcheckPath, pythonPath, root, run, scratch, serve } from "./support.js";

for (const [wire, variant, flags, exit, expected] of [
  ["starvla", "sound", [], 0, []],
  ["starvla", "old", [], 0, []],
  ["starvla", "state", [], 0, []],
  ["starvla", "short", [], 1, ["fail starvla.actions.shape"]],
  ["roboarena", "sound", ["--reset"], 0, []],
  ["roboarena", "from-zero", [], 0, []],
  ["roboarena", "no-gripper", [], 1, ["fail roboarena.actions.shape"]],
  ["behavior", "sound", ["--reset", "--clients", "2"], 0, []],
  ["behavior", "list", [], 1, ["fail behavior.actions.shape"]],
  ["behavior", "answers-reset", ["--reset"], 1, ["fail behavior.reset"]],
  ["behavior", "answers-reset", [], 0, []],
  ["behavior", "raises", [], 2, []],
]) {
  test(`${wire} ${variant} ${flags.join(" ")}, live and in its saved run`, async (t) => {
    const saved = join(scratch(), "run.har");
    const url = await peer(t, "relative_server.py", wire, variant);
    for (const args of [["--url", url, "--har", saved, ...flags], [saved]]) {
      const { status, report } = await hostcheck(args);
      assert.deepEqual([status, report.contract, faults(report)], [exit, `${wire}.policy`, expected]);
      if (exit === 0) assert.deepEqual([report.complete, report.advice], [true, []]);
    }
  });
}

for (const [wire, ...flags] of [["starvla"], ["roboarena", "--reset"], ["behavior", "--reset"]]) {
  test(`the reference host of ${wire} passes the deep probes, and equals its own baseline`, async (t) => {
    const host = await serve(hostcheckPath, ["reference-host", "--port", "0", "--contract", wire]);
    t.after(host.stop);
    const { status, report } = await hostcheck(["--url", host.url, "--deep", ...flags]);
    assert.deepEqual([status, faults(report), report.advice], [0, [], []]);
    assert.equal(report.checks.find(({ id }) => id === "host.awkward_input").status, "pass");

    const saved = join(scratch(), "run.har");
    await hostcheck(["--url", host.url, "--har", saved]);
    const again = await hostcheck(["--url", host.url, "--baseline", saved, ...flags]);
    const { status: baseline } = again.report.checks.find(({ id }) => id === "baseline.answers");
    assert.deepEqual([again.status, baseline], [0, "pass"]);
  });
}

test("watch finds BEHAVIOR-1K, and does not blame its evaluator for RGBA or depth", async (t) => {
  const url = await peer(t, "relative_server.py", "behavior");
  const client = [pythonPath, join(root, "e2e/peers/behavior_client.py")];
  const { status, stdout } = await run(hostcheckPath, [
    "watch",
    "--json",
    "--url",
    url,
    "--port",
    "0",
    "--",
    ...client,
  ]);
  const report = JSON.parse(stdout);
  assert.deepEqual([status, report.contract, faults(report), report.advice], [0, "behavior.policy", [], []]);
  assert.equal(report.checks.find(({ id }) => id === "behavior.reset").status, "pass");
});
