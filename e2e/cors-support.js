// Real FastAPI, Flask and aiohttp hosts, as the tests edit them, and the dev server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { devserverPath, pythonPath, root, run, scratch, serve } from "./support.js";

export const token = "the-token-of-the-tests";
export const env = { SIMFORGE_MODEL_HOST_TOKEN: token };
export const peers = join(root, "e2e/peers");

export function startDevserver(...args) {
  return serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", join(root, "static"), ...args]);
}

/** Serves a handler on loopback with a new self-signed certificate, and resolves to its port. */
export async function listenTLS(handler) {
  const cwd = scratch();
  const args =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  assert.equal((await run("openssl", args.split(" "), { cwd })).status, 0);
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, handler).on("connection", (socket) => socket.unref());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return server.address().port;
}

/** Lists the checks that neither passed nor were skipped, as "id status". */
export function faults(report) {
  return report.checks.filter((c) => c.status === "fail" || c.status === "warn").map((c) => `${c.id} ${c.status}`);
}

export function assertConforms(report) {
  const rest = report.checks.filter((check) => check.status !== "pass").map((check) => check.message);
  assert.deepEqual({ error: report.error, rest, pass: report.summary.pass }, { error: undefined, rest: [], pass: 21 });
}

/** Starts the process that serves the hosts. `host(framework, edits, tail)` resolves to a new host's URL. */
export function startFrameworks() {
  const child = spawn(pythonPath, [join(peers, "frameworks/launch.py")], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function host(framework, edits = {}, tail = "") {
    let source = readFileSync(join(peers, `frameworks/${framework.toLowerCase()}_host.py`), "utf8");
    for (const [from, to] of Object.entries(edits)) {
      assert.ok(source.includes(from), `the ${framework} host has no ${from}`);
      source = source.replace(from, () => to);
    }
    child.stdin.write(`${JSON.stringify(`${source}\n${tail}\n`)}\n`);
    const { value } = await lines.next();
    assert.match(value, /^http:/);
    return value;
  }
  return { host, stop: () => child.kill("SIGKILL") };
}
