// With no contract named, real servers are checked as what they are, or named, by the command and by the page.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { createServer as createTLSServer } from "node:tls";
import { faults, peers, startDevserver } from "./cors-support.js";
import { listen, openForTest, referenceHost, runLive } from "./page-support.js";
import { hostcheck, hostcheckPath, launchChromium, pythonPath, run, scratch, serve, statuses } from "./support.js";

const simToken = "the-token-of-the-simulator-0000000000";
const env = { SIMFORGE_MODEL_HOST_TOKEN: "meant-for-simforge", RSI_SIM_SERVER_TOKEN: simToken, KEY: "example-key" };
const browser = await launchChromium();
after(() => browser.close());

async function peer(t, file, ...args) {
  const server = await serve(pythonPath, [join(peers, file), ...args], { env });
  t.after(server.stop);
  return { ...server, address: new URL(server.url).host };
}

async function pageOf(t, ...args) {
  const site = await startDevserver(...args);
  t.after(site.stop);
  return openForTest(t, browser, site.url);
}

for (const [contract, args, options] of [
  ["openpi", ["other_servers.py", "openpi"], {}],
  ["loongforge", ["policy_server.py", "loongforge"], {}],
  ["benchkit", ["sim_server.py"], { token: simToken }],
]) {
  test(`${contract} is checked as what it is`, async (t) => {
    const server = await peer(t, ...args);
    const named = (await hostcheck(["--url", server.address, "--contract", contract], { env })).report;
    for (const scheme of ["", "http://", "tcp://"]) {
      const { status, report } = await hostcheck(["--url", scheme + server.address], { env });
      assert.deepEqual([status, report.detected.contract, statuses(report)], [0, contract, statuses(named)]);
      assert.ok(report.notes[0].includes(report.detected.sign));
    }
    assert.doesNotMatch(server.output(), /meant-for-simforge/);

    const pages = [await pageOf(t, "--relay", server.address)];
    if (contract !== "benchkit") pages.push(await pageOf(t));
    for (const page of pages) {
      const report = await runLive(page, `http://${server.address}`, options);
      assert.deepEqual([report.ok, report.detected?.contract, faults(report)], [true, contract, faults(named)]);
    }
  });
}

test("a robot server gets the key that was given for it, and no other", async (t) => {
  const server = await peer(t, "other_servers.py", "openpi", env.KEY);
  const keyless = await hostcheck(["--url", server.address], { env });
  assert.notEqual(keyless.status, 0);
  assert.match(keyless.stdout, /401/);
  assert.doesNotMatch(server.output(), /Bearer|Api-Key/);
  const { status, report } = await hostcheck(["--url", server.address, "--token-env", "KEY"], { env });
  assert.deepEqual([status, report.detected.contract], [0, "openpi"]);
});

for (const [kind, name] of Object.entries({ zeromq: /ZeroMQ/, lerobot: /gRPC/ })) {
  test(`${kind} is named, and its model is not run`, async (t) => {
    const server = await peer(t, "other_servers.py", kind);
    for (const scheme of ["", "tcp://", "ws://"]) {
      const { status, report } = await hostcheck(["--url", scheme + server.address], { env });
      assert.match(report.error ?? report.checks[0].message, name);
      assert.deepEqual([status, faults(report)], [2, []]);
    }
    const report = await runLive(await pageOf(t, "--relay", server.address), server.address);
    assert.match(report.error, name);
    assert.deepEqual(faults(report), []);
    assert.doesNotMatch(server.output(), /work/);
  });
}

test("an HTTP 101 and then silence holds neither a run nor SIGTERM", { timeout: 60_000 }, async () => {
  const host = await listen(({ socket }) => switchProtocols(socket));
  const switchProtocols = (socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 101 Go on\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    host.server.emit("switched");
  };
  for (const args of [[], ["--contract", "model-host"], ["--contract", "benchkit"], ["--contract", "openpi"]]) {
    const url = ["--url", new URL(host.url).host, ...args];
    assert.equal((await hostcheck([...url, "--deadline-ms", "500"])).status, 1);
    const child = spawn(hostcheckPath, url, { stdio: "ignore" });
    host.server.once("switched", () => child.kill("SIGTERM"));
    await once(child, "exit");
  }
});

test("an untrusted certificate points at SSL_CERT_FILE, which mends it", async (t) => {
  const cwd = scratch();
  const args =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=t -addext subjectAltName=IP:127.0.0.1";
  assert.equal((await run("openssl", args.split(" "), { cwd })).status, 0);
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const host = await referenceHost("--contract", "openpi");
  const front = createTLSServer({ key, cert }, (socket) => {
    const back = connect(Number(new URL(host.url).port), "127.0.0.1");
    socket.pipe(back).pipe(socket);
    for (const end of [socket, back]) end.on("error", () => {}).unref();
  });
  await once(front.listen(0, "127.0.0.1").unref(), "listening");
  t.after(host.stop);
  for (const scheme of ["https", "wss"]) {
    const url = ["--url", `${scheme}://127.0.0.1:${front.address().port}`];
    assert.match((await hostcheck(url)).stdout, /not trusted.*SSL_CERT_FILE/);
    const { status, report } = await hostcheck(url, { env: { SSL_CERT_FILE: join(cwd, "cert") } });
    assert.deepEqual([status, report.contract], [0, "openpi.policy"]);
  }
});
