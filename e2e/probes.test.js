// The deep probes, against real Python servers: a toy robot policy, and the starter host with one change each.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { faults, peer } from "./robot-support.js";
import { hostcheck, pythonPath, root, scratch, serve } from "./support.js";

const env = { SIMFORGE_MODEL_HOST_TOKEN: "a-token-for-the-probes-0123456789ab" };
const found = (report) => [...faults(report), ...report.advice.map(({ id }) => id)];

/** Runs the probes, and holds the report, and that of the saved run, to one finding or to none. */
async function expectOnly(url, args, expected, words) {
  const har = join(scratch(), "run.har");
  const { report } = await hostcheck(["--url", url, "--deep", "--har", har, ...args], { env });
  assert.deepEqual({ error: report.error, found: found(report) }, { error: undefined, found: expected });
  assert.match(JSON.stringify(report), words);
  assert.equal(report.timings.count, 3);
  const saved = await hostcheck([har, "--strict", "--fail-on-advice"]);
  assert.deepEqual([found(saved.report), saved.report.advice], [expected, report.advice]);
  assert.equal(saved.status, Math.min(expected.length, 1));
}

for (const [name, expected, words] of [
  ["sound", [], /wrist_image\) moves it by/],
  ["samples", [], /too noisy to tell/],
  ["wrist-ignored", ["host.ignores_input"], /wrist_image\) changes nothing/],
  ["remembers", ["host.remembers"], /earlier requests change the answer, even .* on a new connection/],
  ["default-max-size", ["warn host.message_size"], /views of 480x640\), was closed with 1009/],
]) {
  test(`a robot policy: ${name}`, async (t) =>
    expectOnly(await peer(t, "probed_policy.py", name), [], expected, words));
}

const starter = readFileSync(join(root, "internal/protocols/modelhost/kit/host.py"), "utf8");
const returned = "    return np.stack([plan] * SAMPLES)";
const queue = 'queue = globals().setdefault("queue", []); queue.append(plan); plan = np.mean(queue[-8:], axis=0)';
const follow = "plan[:, 1] += np.linspace(0, 1, WAYPOINTS) ** 2 * decision.route_xyz[-1][1]";
const brake = "if windows[1][-1].std() < 1: plan[:, 0] = plan[-1, 0] / 8 * (1 - np.exp(-np.arange(1, 65) / 8))";
for (const [name, change, route, expected, words] of [
  ["unchanged", "pass", false, [], /found nothing/],
  ["follows its route", follow, true, [], /route_xyz\) moves it by/],
  ["brakes for gray frames", brake, true, [], /brakes for gray frames/],
  ["shifts its plan", "plan[:, 0] -= 1.44", false, ["plan.shifted"], /rear axle/],
  ["blends in past plans", queue, false, ["host.remembers"], /state leaks between sessions/],
  [
    "divides by the speed",
    "plan = plan / step * step",
    false,
    ["fail host.awkward_input"],
    /standstill.*model_output_invalid/,
  ],
  [
    "reads a third point",
    `decision.route_xyz[2]; ${follow}`,
    true,
    ["fail host.awkward_input"],
    /route of two points.*HTTP 500/,
  ],
  ["ignores its route", "pass", true, ["host.ignores_input"], /route \(route_xyz\) changes nothing/],
]) {
  test(`the starter host: ${name}`, async (t) => {
    const file = join(scratch(), "host.py");
    const declared = route ? starter.replace("-0.1, 0]}", '-0.1, 0], "requiresRoute": True}') : starter;
    writeFileSync(file, declared.replace(returned, `    ${change}\n${returned}`));
    const host = await serve(pythonPath, [file, "--port", "0"], { env });
    t.after(host.stop);
    await expectOnly(host.url, ["--frame-size", "64x36"], expected, words);
  });
}
