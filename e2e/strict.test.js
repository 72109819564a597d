// What a live run sends, as a Python host that shares no code with hostcheck reads it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertConforms, env, faults, peers } from "./cors-support.js";
import { hostcheck, pythonPath, root, serve } from "./support.js";

const schema = join(root, "contract/modelhost/model-host.v1.schema.json");
const host = await serve(pythonPath, [join(peers, "strict_host.py"), schema]);

async function check(profile, observation, args) {
  const declaration = { ok: true, family: "strict", camera_profile: profile, capabilities: { observation } };
  const url = `${host.url}/${Buffer.from(JSON.stringify(declaration)).toString("base64url")}`;
  const { report } = await hostcheck(["--url", url, "--strict", ...args], { env });
  return { report, ...(await (await fetch(`${url}/log`)).json()) };
}

const dense = { frameHistoryOffsetsS: [-0.3, -0.2, -0.1, 0] };
const sparse = { frameHistoryOffsetsS: [-1.5, -1, -0.5, 0], requiresRoute: true, egoHistoryS: 0.7 };
const uneven = { frameHistoryOffsetsS: [-2, -0.7, -0.1, 0], egoHistoryS: 3 };
// The new instants of each decision, worked out by hand. Sparse windows interleave unless the step is a multiple of 5.
const schedules = [
  [dense, 1, 15, [4, 1, 1, 1, 1, 1, 1]],
  [dense, 2, 15, [4, 2, 2, 2, 2, 2, 2]],
  [dense, 5, 15, [4, 4, 4, 4, 4, 4, 4]],
  [sparse, 5, 15, [4, 1, 1, 1, 1, 1, 1]],
  [sparse, 10, 15, [4, 2, 2, 2, 2, 2, 2]],
  [sparse, 3, 15, [4, 4, 4, 4, 4, 3, 3]],
  [sparse, 1, 15, [4, 4, 4, 4, 4, 1, 1]],
  [uneven, 7, 30, [4, 3, 3, 3, 3, 3, 3]],
];

for (const [profile, cameras] of Object.entries({ "alpamayo-4cam": 4, "alpamayo-6cam": 6, "qwen-drive-3cam": 3 })) {
  for (const [observation, step, first, instants] of schedules) {
    test(`${profile}, offsets ${observation.frameHistoryOffsetsS}, replanned every ${step}`, async () => {
      const args = ["--replan-every", `${step}`, "--decisions", "7", "--frame-size", "97x55"];
      const { report, log, open } = await check(profile, observation, args);
      assertConforms(report);
      const decisions = instants.map((n, i) => ({ tick: first + i * step, frames: n * cameras, size: [97, 55] }));
      const probes = ["schema: required", "schema: additionalProperties", "schema: additionalProperties"];
      assert.deepEqual({ log, open }, { log: [...decisions, ...probes], open: 0 });
    });
  }
}

test("the default run sends three decisions of full-size frames", async () => {
  const { report, log } = await check("alpamayo-4cam", dense, []);
  assert.deepEqual(faults(report), []);
  assert.deepEqual(
    log.slice(0, 3),
    [15, 20, 25].map((tick) => ({ tick, frames: 16, size: [1920, 1080] })),
  );
});
