// The walk of docs/baseline.md, with its own commands, against a server that shares no code with hostcheck.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { peer } from "./robot-support.js";
import { hostcheckPath, pythonPath, root, run, scratch } from "./support.js";

const walk = readFileSync(join(root, "docs/baseline.md"), "utf8").match(/```sh\n(.*?)```/s)[1];
const [record, compare, reopen] = walk.split("\n").filter((line) => line.startsWith("hostcheck"));
const CLIENT = `import os, numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy
policy, scene = WebsocketClientPolicy(os.environ["HOSTCHECK_HOST"], int(os.environ["HOSTCHECK_PORT"])), np.random.default_rng(0)
picture = lambda: (scene.random((224, 224, 3)) * scene.uniform(60, 255, 3)).astype(np.uint8)
for _ in range(100):
    policy.infer({"observation/image": picture(), "observation/wrist_image": picture(),
                  "observation/state": scene.random(8), "prompt": "stack the cups"})
`;

test("did my change alter the model", async (t) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "eval.py"), CLIENT);
  const env = { no_proxy: "*", PATH: [dirname(hostcheckPath), dirname(pythonPath), process.env.PATH].join(":") };
  const type = (line) => run("sh", ["-c", line], { cwd, env });
  const on = async (kind, line) => type(line.replace("ws://127.0.0.1:8000", await peer(t, "changed_server.py", kind)));

  const before = await on("same", record);
  assert.equal(before.status, 0, before.stdout + before.stderr);
  const half = await on("half", compare);
  assert.equal(half.status, 0, half.stdout + half.stderr);
  assert.match(half.stdout, /Replayed 50 of the 100 decisions/);

  const bgr = await on("bgr", compare);
  assert.equal(bgr.status, 1);
  assert.match(bgr.stdout, /baseline\.answers/);
  assert.match(readFileSync(join(cwd, "after.html"), "utf8"), /The baseline and the new answers/);
  assert.equal((await type(reopen)).status, 1);
  const [, tolerance] = bgr.stdout.match(/--tolerance\s+([\d.]*\d)/);
  assert.equal((await type(`${reopen} --tolerance ${tolerance}`)).status, 0);
});
