// The inputs that the benchmarks share, and how they time and print.
import { encode } from "@msgpack/msgpack";
import { pythonPath, run } from "../support.js";

/** A sound answer of float64 waypoints. Each waypoint takes 28 bytes. */
export function answer(plans, waypoints) {
  const plan = Array.from({ length: waypoints }, (_, i) => [0.5 * (i + 1) + 1e-6, 1e-4, 1e-4]);
  return Buffer.from(encode({ ok: true, trajectories: Array(plans).fill(plan), dt_s: 0.1, reasoning: ["clear road"] }));
}

export const usualAnswer = () => answer(6, 64);
export const tenMegabytes = () => answer(5570, 64);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs measurements in turn, so that they meet the same noise, and gives the median of each. */
export async function sideBySide(rounds, ...measurements) {
  const samples = measurements.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, measure] of measurements.entries()) samples[i].push(await measure());
  }
  return samples.map(median);
}

/** Makes a measurement of how many milliseconds some work takes. */
export const timed = (work) => async () => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/** Prints a program's status, milliseconds, peak memory in KiB and milliseconds of CPU, which Node cannot read. */
const METER = `import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
cpu = (usage.ru_utime + usage.ru_stime) * 1000
print(os.waitstatus_to_exitcode(status), (time.perf_counter() - start) * 1000, usage.ru_maxrss, cpu)`;

/** Runs a program, and measures its milliseconds, in all and of CPU, and its peak memory. */
export async function metered(program, args) {
  const { stdout, stderr } = await run(pythonPath, ["-c", METER, program, ...args]);
  const [status, time, kibibytes, cpu] = stdout.trim().split("\n").at(-1).split(" ").map(Number);
  return { status, time, cpu, mebibytes: kibibytes / 1024, stdout, stderr };
}

export const ms = (value) => `${value < 10 ? value.toFixed(1) : Math.round(value)} ms`;
export const ratio = (a, b) => `${(a / b).toFixed(2)}×`;

/** Prints a row of the Markdown table. */
export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
