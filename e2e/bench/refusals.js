// How long the command takes to refuse input past each limit, and the memory that it reaches.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listen } from "../page-support.js";
import { hostcheckPath, scratch } from "../support.js";
import { metered, ms, row } from "./measure.js";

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
    const { status, time, mebibytes: memory, stderr } = await metered(hostcheckPath, args);
    if (status !== 2 || !stderr.includes("limit of")) throw new Error(`${name} was not refused: ${stderr}`);
    if (time > worst.time[0]) worst.time = [time, name];
    if (memory > worst.memory[0]) worst.memory = [memory, name];
  }
  row(`The slowest of ${Object.keys(cases).length} refusals (${worst.time[1]})`, ms(worst.time[0]), "", "");
  row(`The largest of them (${worst.memory[1]})`, `${Math.round(worst.memory[0])} MiB`, "", "");
}
