// hostcheck fails a server exactly when the stock openpi client dies of it, and reads that client's tracebacks.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { clientLog, faults, firstFailure, readLog, robot } from "./robot-support.js";
import { hostcheck, scratch } from "./support.js";

for (const [name, expected, dies] of [
  ["sound", []],
  ["sound-extras", []],
  ["slow-start", []],
  ["scalar-without-dtype", ["fail openpi.array.keys"], /KeyError: b'dtype'/],
  ["scalar-overflows", ["fail openpi.array.layout"], /OverflowError/],
  ["short-bytes", ["fail openpi.array.layout"], /buffer is too small/],
  ["reserved-ext", ["fail openpi.frame.msgpack"], /code must be 0~127/],
  ["singular", ["fail openpi.infer.ok"], /KeyError: 'actions'/],
  ["small-max-size", ["fail openpi.frame.one_reply"], /1009/],
]) {
  test(`${name}: ${dies ? "the client dies, and hostcheck fails it" : "both are content"}`, async (t) => {
    const url = await robot(t, name);
    const [log, { status, report }] = await Promise.all([clientLog(url, { broker: true }), hostcheck(["--url", url])]);
    assert.match(log, dies ?? /^$/);
    assert.deepEqual([status, faults(report)], [dies ? 1 : 0, expected]);
  });
}

for (const [name, dies] of [
  ["short-extra", /index 8 is out of bounds/],
  ["no-axis", /too many indices/],
  ["mixed-keys", /TypeError/],
]) {
  test(`${name}: only the chunk broker dies, and hostcheck warns`, async (t) => {
    const url = await robot(t, name);
    assert.equal(await clientLog(url), "");
    assert.match(await clientLog(url, { broker: true }), dies);
    const { status, report } = await hostcheck(["--url", url]);
    assert.deepEqual([status, faults(report)], [0, ["warn openpi.actions.broker"]]);
  });
}

test("one step under action is a mistake in a server that is named as openpi's", async (t) => {
  const url = await robot(t, "behavior");
  assert.match(await clientLog(url), /KeyError: 'actions'/);
  assert.deepEqual(faults((await hostcheck(["--url", url, "--contract", "openpi"])).report), ["fail openpi.infer.ok"]);
});

for (const [name, says] of [
  ["own-keys", /asked for "joints"/],
  ["own-state", /a state of another width/],
]) {
  test(`${name}: the observation that the policy takes is found`, async (t) => {
    const { status, report } = await hostcheck(["--url", await robot(t, name)]);
    assert.deepEqual([status, report.summary.fail], [0, 0]);
    assert.match(report.notes.join(" "), says);
  });
}

test("a policy that raises on every guess has not failed", async (t) => {
  const { status, report } = await hostcheck(["--url", await robot(t, "never-suited")]);
  assert.deepEqual([status, report.summary.fail], [2, 0]);
  assert.match(report.error, /ValueError: unknown robot.*only guessed/);
});

test("a key opens the server to both, and reaches no output", async (t) => {
  const url = await robot(t, "api-key");
  const env = { KEY: "example-key" };
  const keyFile = join(scratch(), "key");
  writeFileSync(keyFile, "example-key\n");
  assert.equal(await clientLog(url, { env }), "");
  for (const flags of [
    ["--token-env", "KEY"],
    ["--token-file", keyFile],
  ]) {
    const { status, stdout } = await hostcheck(["--url", url, ...flags], { env });
    assert.equal(status, 0);
    assert.doesNotMatch(stdout, /example-key/);
  }
  for (const [report, says] of [
    [(await hostcheck(["--url", url], { env })).report, /a key is needed/],
    [
      (await hostcheck(["--url", url, "--token-env", "KEY"], { env: { KEY: "another-key" } })).report,
      /key was refused/,
    ],
    [await readLog(await clientLog(url)), /a key is needed or was refused/],
  ]) {
    assert.match(report.error, says);
    assert.deepEqual(faults(report), []);
  }
});

test("the token of another contract is not sent as a key", async (t) => {
  const url = await robot(t, "sound"); // it refuses any Authorization
  for (const address of [url, url.replace("ws://", "")]) {
    const env = { SIMFORGE_MODEL_HOST_TOKEN: "meant-for-another-host" };
    assert.equal((await hostcheck(["--url", address], { env })).status, 0);
  }
});

/** Listens for a test, and closes every connection at once. Resolves to the server and its address. */
async function hangingUp(t) {
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.end()));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  return { server, address: `127.0.0.1:${server.address().port}` };
}

test("a proxy variable is mentioned exactly when the client obeys it", async (t) => {
  const url = await robot(t, "sound");
  const proxy = `http://${(await hangingUp(t)).address}`;
  for (const [no_proxy, obeyed] of [
    ["localhost", true],
    ["localhost, 127.0.0.1", false],
  ]) {
    const env = { ws_proxy: proxy, no_proxy };
    const [log, { status, report }] = await Promise.all([clientLog(url, { env }), hostcheck(["--url", url], { env })]);
    assert.deepEqual([status, log !== "", /ws_proxy is set/.test(report.notes?.join())], [0, obeyed, obeyed]);
    if (obeyed) assert.match(firstFailure(await readLog(log)), /it went to a proxy/);
  }
});

test("the client's real tracebacks are read for their causes", async (t) => {
  const { server, address } = await hangingUp(t);
  const expectCause = async (url, says) => assert.match(firstFailure(await readLog(await clientLog(url))), says);
  await expectCause(`ws://${address}`, /its handshake got no HTTP/);
  server.close();
  await expectCause(`ws://${address}`, /its connection was refused/);
  await expectCause(await robot(t, "small-max-size"), /the server closed with 1009/);
  const untold = await readLog(await clientLog(await robot(t, "own-state"))); // either end may have the wrong width
  assert.deepEqual(faults(untold), []);
  assert.match(untold.error, /it quotes the server's error, "ValueError: operands/);
  await expectCause(await robot(t, "own-keys"), /its request lacks "joints"/);
});
