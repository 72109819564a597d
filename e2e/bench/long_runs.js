// The peak memory of long runs, and the cost of a decision beside a plain loop with the stock client.
import { statSync } from "node:fs";
import { join } from "node:path";
import { hostcheckPath, pythonPath, root, run, scratch, serve } from "../support.js";
import { metered, ratio, row, sideBySide, timed } from "./measure.js";

const instantServer = () => serve(pythonPath, [join(root, "e2e/peers/busy_server.py"), "instant"]);

export async function longMemory(_browser, site) {
  const robot = await instantServer();
  const saved = join(scratch(), "run.har");
  for (const [name, ...args] of [
    ["1,000 SimForge decisions at 1920x1080", site.host, "--decisions=1000"],
    ["100,000 at 16x16", site.host, "--decisions=100000", "--frame-size=16x16"],
    ["5,000 openpi decisions from 8 clients", robot.url, "--decisions=5000", "--clients=8"],
  ]) {
    const { status, mebibytes, stdout } = await metered(hostcheckPath, ["--har", saved, "--url", ...args]);
    if (status !== 0) throw new Error(`${name}: ${stdout}`);
    const size = `a saved run of ${(statSync(saved).size / 1e6).toFixed(1)} MB`;
    row(`Peak memory of ${name}`, `${Math.round(mebibytes)} MiB, and ${size}`, "150 MiB", ratio(mebibytes, 150));
  }
}

export async function perDecision() {
  const { url } = await instantServer();
  const [few, many] = [100, 2100];
  // The difference between two runs leaves out the start of the process.
  const each = (loop) => async () =>
    ((await timed(() => loop(many))()) - (await timed(() => loop(few))())) / (many - few);
  const succeed = async (program, args) => {
    const { status, stdout, stderr } = await run(program, args);
    if (status !== 0) throw new Error(stdout + stderr);
  };
  const [ours, python] = await sideBySide(
    5,
    each((count) => succeed(hostcheckPath, ["--url", url, `--decisions=${count}`])),
    each((count) => succeed(pythonPath, [join(root, "e2e/bench/plain_loop.py"), url, String(count)])),
  );
  const beside = `${python.toFixed(2)} ms, the stock client in a loop`;
  row("An openpi decision of 300 kB, sent and judged", `${ours.toFixed(2)} ms`, beside, ratio(ours, python));
}
