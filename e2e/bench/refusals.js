// How long the command takes to refuse input past each limit, and the memory that it reaches.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listen } from "../page-support.js";
import { hostcheckPath, pythonPath, run, scratch } from "../support.js";
import { ms, row } from "./measure.js";

/** Prints a program's status, milliseconds and peak memory in KiB. Node cannot read a child's memory. */
const METER = `import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(os.waitstatus_to_exitcode(status), (time.perf_counter() - start) * 1000, usage.ru_maxrss)`;

const MiB = 2 ** 20;

const declaration = (observation) =>
  JSON.stringify({ ok: true, family: "m", camera_profile: "alpamayo-4cam", capabilities: { observation } });

function file(content, size) {
  const path = join(scratch(), "input");
  writeFileSync(path, content);
  if (size) truncateSync(path, size);
  return [path];
}

const host = async (body) => ["--url", (await listen((_, response) => response.end(body))).url];

export async function refusals() {
  const offsets = Array.from({ length: 100_000 }, (_, i) => (i - 99_999) / 10);
  const cases = {
    "a 9 MiB declaration": file(declaration({ note: "x".repeat(9 * MiB) })),
    "a 65 MiB message": file(Buffer.from("82a26f6bc3a161c6040ffff4", "hex"), 65 * MiB),
    "a 257 MiB run": file('{"log":', 257 * MiB),
    "gzip that expands to 1 GiB": file(Buffer.concat(Array(64).fill(gzipSync(Buffer.alloc(16 * MiB))))),
    "100,000 levels": file(`{"family":${"[".repeat(100_000)}`),
    "egoHistoryS of 1e9": await host(declaration({ frameHistoryOffsetsS: [0], egoHistoryS: 1e9 })),
    "100,000 offsets": await host(declaration({ frameHistoryOffsetsS: offsets })),
  };
  const worst = { time: [0], memory: [0] };
  for (const [name, args] of Object.entries(cases)) {
    const { stdout, stderr } = await run(pythonPath, ["-c", METER, hostcheckPath, ...args]);
    const [status, time, memory] = stdout.trim().split("\n").at(-1).split(" ").map(Number);
    if (status !== 2 || !stderr.includes("limit of")) throw new Error(`${name} was not refused: ${stderr}`);
    if (time > worst.time[0]) worst.time = [time, name];
    if (memory > worst.memory[0]) worst.memory = [memory, name];
  }
  row(`The slowest of ${Object.keys(cases).length} refusals (${worst.time[1]})`, ms(worst.time[0]), "", "");
  row(`The largest of them (${worst.memory[1]})`, `${Math.round(worst.memory[0] / 1024)} MiB`, "", "");
}
