// The Python policy servers, and the stock openpi client that hostcheck's verdicts on them are held to.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { hostcheck, pythonPath, root, run, scratch, serve } from "./support.js";

/** Starts a peer for the length of a test, and resolves to its URL. */
export async function peer(t, file, ...args) {
  const server = await serve(pythonPath, [join(root, "e2e/peers", file), ...args]);
  t.after(server.stop);
  return server.url;
}

export const robot = (t, name) => peer(t, "robot_server.py", name);

/** Runs the stock client, with no proxy unless env has one. Resolves to its traceback, or to "" if it lived. */
export async function clientLog(url, { broker = false, env = {} } = {}) {
  const args = [join(root, "e2e/peers/robot_client.py"), url, ...(broker ? ["broker"] : [])];
  const { status, stderr } = await run(pythonPath, args, { env: { no_proxy: "*", ...env } });
  return status === 0 ? "" : stderr;
}

/** Resolves to the report on a client's log. */
export async function readLog(text) {
  const file = join(scratch(), "client.log");
  writeFileSync(file, text);
  return (await hostcheck([file])).report;
}

/** Lists a report's warnings and failures, each as its status and id. */
export const faults = (report) =>
  report.checks.filter(({ status }) => ["warn", "fail"].includes(status)).map(({ status, id }) => `${status} ${id}`);

export const firstFailure = (report) => report.checks.find(({ status }) => status === "fail")?.message ?? "";
