// The command's output files, as a shell names and redirects them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hostcheckPath, run, scratch } from "./support.js";

const declaration = JSON.stringify({
  ok: true,
  family: "m",
  camera_profile: "alpamayo-4cam",
  capabilities: { observation: { frameHistoryOffsetsS: [-0.1, 0] } },
});

/** Runs a script in a new folder that holds a sound declaration named "in". $H is the command. */
async function shell(script) {
  const cwd = scratch();
  writeFileSync(join(cwd, "in"), declaration);
  const result = await run("bash", ["-c", script], { cwd, env: { H: hostcheckPath } });
  assert.deepEqual(
    readdirSync(cwd).filter((name) => name.endsWith(".tmp")),
    [],
  );
  return { ...result, cwd, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

const isInput = /is an input of this run/;
for (const [script, message] of [
  ["$H in --har in", isInput],
  ['mkdir d; $H --html d/../in "$PWD/in"', isInput],
  ["ln -s in link; $H in --har link", isInput],
  ["ln in hard; $H --healthz-file hard --har in", isInput],
  ["$H - --har in < in", isInput],
  ["$H /dev/stdin --har in < in", isInput],
  ["mkdir run; ln in run/summary.json; $H run --har in", isInput],
  ["echo | $H - --token-file in --junit in", isInput],
  ["echo | $H - --request-file in --junit in", isInput],
  ["echo | $H - --rig in --junit in", isInput],
  ["ln -s new link; $H in --html link --junit ./new", /--html writes that file too/],
  ['ln -s . here; $H in --html here/new --junit "$PWD/new"', /--html writes that file too/],
  ["$H in --html out > out", /redirected to that file/],
  ["ln -s gone/new link; $H in --html link", /there is no folder/],
  ["ln -s loop loop; $H in --html loop", /cannot be written/],
  ["$H in --html in/new", /cannot be written/],
]) {
  test(`refused before the run: ${script}`, async () => {
    const { status, stdout, stderr, read } = await shell(script);
    assert.deepEqual([status, stdout, read("in")], [2, "", declaration]);
    assert.match(stderr, message);
  });
}

test("a failed write keeps the earlier file, and the other outputs are written", async () => {
  const { status, stderr, read } = await shell("echo earlier > out; ulimit -f 8; $H in --html out --markdown md");
  assert.deepEqual([status, read("out")], [2, "earlier\n"]);
  assert.match(stderr, /--html out: it cannot be written/);
  assert.match(read("md"), /^### hostcheck/);
});

test("a replaced file keeps its permissions, and the links to it", async () => {
  const script = "mkdir d; echo > d/out; chmod 600 d/out; ln -s out d/a; ln -s d/a b; ln -s d/new c";
  const { status, cwd, read } = await shell(`${script}; $H in --junit b --markdown c && test -L b -a -L d/a -a -L c`);
  assert.deepEqual([status, statSync(join(cwd, "d/out")).mode & 0o777], [0, 0o600]);
  assert.match(read("d/out") + read("d/new"), /<\/testsuites>\n### hostcheck/);
});

for (const script of [
  "$H in --junit /dev/stdout",
  "$H in --junit /dev/stdout | cat",
  "$H in --junit /dev/stdout > out; cat out",
  "$H in --junit /dev/fd/3 3> out; cat out",
  "$H in --junit >(cat); wait $!",
  "mkfifo pipe; cat pipe & $H in --junit pipe --html /dev/null --har /dev/null; wait",
]) {
  test(`a stream is written after the report: ${script}`, async () => {
    const { status, stdout, stderr } = await shell(script);
    assert.deepEqual([status, stderr], [0, ""]);
    assert.match(stdout, /^PASS: simforge.*\n<\?xml[\s\S]*<\/testsuites>\n$/m);
  });
}
