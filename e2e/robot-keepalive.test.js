// The keepalive takes its real 40 s, so these run side by side. Each party gets a server of its own.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { clientLog, faults, firstFailure, peer, readLog, robot } from "./robot-support.js";
import { hostcheck, scratch } from "./support.js";

async function meet(t, name) {
  const saved = join(scratch(), "run.har");
  const [log, { status, report }] = await Promise.all([
    robot(t, name).then(clientLog),
    robot(t, name).then((url) => hostcheck(["--url", url, "--har", saved])),
  ]);
  assert.deepEqual(faults((await hostcheck([saved])).report), faults(report), "the saved run agrees");
  return { log, status, report };
}

describe("a first inference that takes long", { concurrency: true }, () => {
  test("45 s on the event loop kills the client, and fails", async (t) => {
    const { log, status, report } = await meet(t, "compiles");
    assert.deepEqual([status, faults(report)], [1, ["fail openpi.infer.duration"]]);
    assert.match(firstFailure(await readLog(log)), /the server did not answer a ping/);
  });

  test("25 s on the event loop spares a client that has just connected, and warns", async (t) => {
    const { log, status, report } = await meet(t, "compiles-briefly");
    assert.deepEqual([log, status, faults(report)], ["", 0, ["warn openpi.infer.duration"]]);
  });

  test("45 s in a thread is sound", async (t) => {
    const { log, status, report } = await meet(t, "thinks");
    assert.deepEqual([log, status, faults(report)], ["", 0, []]);
  });

  test("45 s on the event loop fails LoongForge too", async (t) => {
    const url = await peer(t, "policy_server.py", "loongforge", "--mistake", "compiles");
    const { report } = await hostcheck(["--url", url]);
    assert.deepEqual(faults(report), ["fail lf.infer.duration"]);
  });
});
