// Long and concurrent runs against a server that shares no code with hostcheck.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { faults, peer } from "./robot-support.js";
import { hostcheck, scratch } from "./support.js";

const server = (t, kind) => peer(t, "busy_server.py", kind);
const adviceIds = (report) => report.advice.map(({ id }) => id).filter((id) => id !== "time.growing");

test("a long run is saved small, and gives the same report again", async (t) => {
  const [saved, junit] = [join(scratch(), "run.har"), join(scratch(), "junit.xml")];
  const args = ["--decisions=300", "--budget-ms=60000", "--har", saved, "--junit", junit];
  const { status, report } = await hostcheck(["--url", await server(t, "thinks"), ...args]);
  assert.deepEqual([status, report.timings.count, report.timings.serverP50Ms], [0, 300, 2]);
  assert.ok(report.leftOut > 280 && statSync(saved).size < 6e6);
  assert.match(readFileSync(junit, "utf8"), /name="hostcheck.timings.count" value="300"/);

  const again = (await hostcheck([saved])).report;
  assert.deepEqual([again.checks, again.timings, again.notes], [report.checks, report.timings, report.notes]);
  const tighter = await hostcheck([saved, "--budget-ms=1"]);
  assert.deepEqual([tighter.status, faults(tighter.report)], [1, ["fail time.budget"]]);
});

for (const [kind, expected] of [
  ["thinks", []],
  ["racy", ["clients.crosstalk"]],
]) {
  test(`four clients of a server that ${kind === "racy" ? "shares their state" : "keeps them apart"}`, async (t) => {
    const { status, report } = await hostcheck(["--url", await server(t, kind), "--clients=4"]);
    assert.deepEqual([status, adviceIds(report)], [0, expected]);
  });
}

test("a client that waits for its turn answers the server's pings", async (t) => {
  const { status, report } = await hostcheck(["--url", await server(t, "keepalive"), "--clients=4", "--decisions=40"]);
  assert.deepEqual([status, faults(report), report.timings.count], [0, [], 40]);
});
