// The JS API with no browser.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, checkHost } from "../static/hostcheck.js";
import { BROKEN_DECLARATION, DECLARATION, failed, referenceHost, staticPath } from "./page-support.js";
import { hostcheck, scratch } from "./support.js";

test("check gives the command's report, from a string, bytes or a file", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "input 1"), BROKEN_DECLARATION);
  const { report } = await hostcheck(["input 1", "--replan-every", "3", "--strict"], { cwd: folder });
  assert.deepEqual(failed(report), ["health.horizon"]);
  const bytes = Buffer.from(`pad${BROKEN_DECLARATION}`).subarray(3);
  for (const input of [BROKEN_DECLARATION, [bytes], bytes, new Set([new File([bytes], "input 1")])]) {
    assert.deepEqual(await check(input, { replanEvery: 3, strict: true }), report);
  }
  assert.equal(bytes.length, Buffer.byteLength(BROKEN_DECLARATION), "the caller keeps its bytes");
  assert.equal(JSON.parse(readFileSync(join(staticPath, "package.json"))).version, report.tool.version);
});

test("flags that name a file take its content", async () => {
  assert.deepEqual(failed(await check([], { healthzFile: BROKEN_DECLARATION })), ["health.horizon"]);
  const answers = await check([], { answerFile: [new Uint8Array([0x80])] });
  assert.equal(answers.checks.find(({ status }) => status === "fail").findings[0].source, "answerFile 1");
  await assert.rejects(check(DECLARATION, { rig: "{" }), /--rig is not JSON/);
});

test("misuse rejects, and names its cause", async () => {
  for (const [call, message] of [
    [() => check([]), /needs an input/],
    [() => check({ ok: true }), /must be a string, a Uint8Array or a File/],
    [() => check(DECLARATION, { replan_every: 5 }), /no option "replan_every"/],
    [() => check(DECLARATION, { replanEvery: "5" }), /replanEvery cannot be this string/],
    [() => check(DECLARATION, { replanEvery: Number.NaN }), /replanEvery must be a number/],
    [() => check(DECLARATION, { replanEvery: 0 }), /--replan-every must be from 1/],
    [() => check(DECLARATION, { contract: "other" }), /no contract "other"/],
    [() => check(DECLARATION, "model-host"), /options must be an object/],
    [() => check(DECLARATION, AbortSignal.abort()), /options must be an object/],
    [() => check(DECLARATION, { signal: new AbortController() }), /signal must be an AbortSignal/],
    [() => check(DECLARATION, { token: 5 }), /token cannot be this number/],
    [() => check(DECLARATION, { replanEvery: 5n }), /replanEvery cannot be this bigint/],
    [() => check(DECLARATION, { strict: () => true }), /strict cannot be this function/],
    [() => checkHost(), /URL is not valid/],
    [() => checkHost("", null), /URL is not valid/],
  ]) {
    await assert.rejects(call, message);
  }
});

test("options may be null, a framework's proxy, or a signal that cancels", async () => {
  const control = new AbortController();
  const plain = await check(DECLARATION);
  for (const options of [null, { signal: null, contract: null }, { signal: control.signal }])
    assert.deepEqual(await check(DECLARATION, options), plain);
  assert.equal((await check(DECLARATION, { cameraIds: new Proxy([0, 1, 2, 6], {}) })).ok, true);
  const running = check(DECLARATION, { signal: control.signal });
  control.abort();
  await assert.rejects(running, { name: "AbortError" });
  await assert.rejects(check(DECLARATION, { signal: control.signal }), { name: "AbortError" });
  assert.deepEqual(await check(DECLARATION), plain);
});

test("an unknown document is a report with an error", async () => {
  const report = await check("<html></html>");
  assert.ok(!report.ok && report.error && report.summary.fail === 0);
});

test("checkHost reaches an HTTP host", async () => {
  const host = await referenceHost("--fault", "close-500");
  assert.deepEqual(failed(await checkHost(host.url, { frameSize: "64x48" })), ["session.close"]);
});
