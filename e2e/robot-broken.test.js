// WebSocket servers that misbehave below the level of messages, from Chromium and from the command.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { listen, openPage, serveStatic } from "./page-support.js";
import { hostcheck, launchChromium, run, scratch } from "./support.js";

let browser, page;
before(async () => {
  browser = await launchChromium();
  page = await openPage(browser, (await serveStatic()).url);
});
after(() => browser.close());

const checkHost = (url, options) =>
  page.evaluate(async (args) => (await import("./hostcheck.js")).checkHost(...args), [url, options]);

/** Completes the handshake, and then leaves the bytes to the test. */
const upgraded = (then) => (request, socket) => {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = createHash("sha1").update(key).digest("base64");
  socket.write("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n");
  socket.write(`Sec-WebSocket-Accept: ${accept}\r\n\r\n`);
  socket.upgraded = true;
  then(socket);
};

const repeating = (start, piece) =>
  upgraded((socket) => {
    socket.write(Buffer.from(start));
    const timer = setInterval(() => socket.write(Buffer.from(piece)), 200).unref();
    socket.on("close", () => clearInterval(timer));
  });

const oversized = (pauseMs) =>
  upgraded((socket) => {
    const frame = Buffer.alloc(10 + 2 ** 26 + 1);
    frame.set([0x82, 127]);
    frame.writeBigUInt64BE(BigInt(frame.length - 10), 2);
    socket.write(frame.subarray(0, 100));
    setTimeout(() => socket.write(frame.subarray(100)), pauseMs);
  });

const resets = upgraded((socket) => {
  socket.write(Buffer.from("\x82\x16\x81\xb0protocol_version\xa31.0", "latin1"));
  socket.once("data", () => socket.write(Buffer.from([0x82, 100, 0x80]), () => socket.resetAndDestroy()));
});

const redirects = (_, socket) => socket.end("HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n");

/** The one failing check, or "refused" for a run that hostcheck could not carry out and does not hold against the server. */
function outcome(report) {
  const failed = report.checks.filter((check) => check.status === "fail").map((check) => check.id);
  return [...failed, ...(report.error ? ["refused"] : [])].join(" ");
}

const SHORT = 3000;
const LONG = 120_000;

/**
 * Counts a client's connections after its first, but for the one that asks a quiet server whether it is vla-eval.
 * That follows a handshake by half the shortest deadline or more. A busy machine can make any server seem quiet.
 */
function retries([first, second, ...more]) {
  if (!second) return 0;
  const isQuestion = first.socket.upgraded && second.at - first.at > 0.9 * (SHORT / 2);
  return more.length + (isQuestion ? 0 : 1);
}

for (const [name, upgrade, deadlineMs, inCommand, inPage = inCommand] of [
  ["never answers the handshake", () => {}, SHORT, "lf.connect.upgrade"],
  ["never speaks", upgraded(() => {}), SHORT, "lf.metadata.first"],
  ["drips a frame", repeating([0x82, 126, 0xff, 0xff], [0]), SHORT, "lf.metadata.first"],
  ["never ends a frame", repeating([0x02, 0], [0, 1, 0]), SHORT, "lf.metadata.first"],
  ["sends an oversized frame", oversized(0), LONG, "refused"],
  ["sends an oversized frame slowly", oversized(2500), LONG, "refused"],
  ["resets in the middle of a reply", resets, LONG, "lf.reset.answered"],
  ["redirects the handshake", redirects, LONG, "lf.connect.upgrade", "refused"],
]) {
  test(`a server that ${name}`, async (t) => {
    const { server, url, stop } = await listen((_, response) => response.writeHead(426).end());
    const connections = { command: [], page: [] };
    server.on("upgrade", (request, socket) => {
      socket.on("error", () => {});
      t.after(() => socket.destroy());
      const client = request.headers.origin ? "page" : "command";
      connections[client].push({ at: performance.now(), socket });
      upgrade(request, socket);
    });
    t.after(stop);
    const address = url.replace("http", "ws");
    assert.equal(outcome((await hostcheck(["--url", address, "--deadline-ms", `${deadlineMs}`])).report), inCommand);
    assert.equal(outcome(await checkHost(address, { deadlineMs })), inPage);
    for (const [client, made] of Object.entries(connections)) {
      assert.notEqual(made.length, 0, `the ${client} never connected`);
      assert.equal(retries(made), 0, `the ${client} tried again`);
    }
  });
}

test("a server with an untrusted certificate", async (t) => {
  const pem = join(scratch(), "self-signed.pem");
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  assert.equal((await run("openssl", [...request.split(" "), "-keyout", pem, "-out", pem])).status, 0);
  const server = createServer({ key: readFileSync(pem), cert: readFileSync(pem) });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  const address = `wss://127.0.0.1:${server.address().port}`;
  const { report } = await hostcheck(["--url", address]);
  assert.equal(outcome(report), "lf.connect.upgrade");
  assert.match(report.checks[0].message, /certificate is not trusted/);
  assert.equal(outcome(await checkHost(address, {})), "refused");
});
