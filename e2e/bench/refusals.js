// What the command spends on input past each limit, and on odd input just inside them.
import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listen } from "../page-support.js";
import { hostcheckPath, scratch } from "../support.js";
import { answer, median, metered, ms, ratio, row } from "./measure.js";
import { oddInputs, pastLimits } from "./odd_inputs.js";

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

/** Runs the command under a cap of 2 GiB of data and 20 s of CPU. */
async function capped(name, args) {
  const script = 'ulimit -d 2097152; ulimit -t 20; exec "$@"';
  const result = await metered("/bin/sh", ["-c", script, "sh", hostcheckPath, ...args]);
  const crashed = result.status < 0 || result.stderr.includes("goroutine ");
  if (crashed) throw new Error(`${name} ran into the cap: ${result.stderr.slice(0, 200)}`);
  return { ...result, name };
}

async function cappedOn(name, content) {
  const [path] = file(content);
  return capped(name, [path]).finally(() => rmSync(path));
}

const worst = (results, measure) => results.toSorted((a, b) => b[measure] - a[measure])[0];

export async function odd() {
  const sound = await cappedOn("a sound answer", answer(37_300, 64));
  const results = [];
  for (const [name, make] of Object.entries(oddInputs)) results.push(await cappedOn(name, make()));
  const slow = results.filter(({ cpu }) => cpu > 1000).toSorted((a, b) => b.cpu - a.cpu);
  const beside = `${ms(sound.cpu)}, a sound answer of 64 MiB`;
  const [middle, largest] = [median(results.map(({ cpu }) => cpu)), worst(results, "mebibytes")];
  row(`The median CPU of ${results.length} odd inputs`, ms(middle), beside, ratio(middle, sound.cpu));
  for (const { name, cpu } of slow) row(`Over a second: ${name}`, ms(cpu), beside, ratio(cpu, sound.cpu));
  row(`The largest of them (${largest.name})`, `${Math.round(largest.mebibytes)} MiB`, "", "");
}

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
  const results = [];
  for (const [name, args] of Object.entries(cases)) results.push(await capped(name, args));
  for (const [name, make] of Object.entries(pastLimits)) results.push(await cappedOn(name, make()));
  for (const { name, status, stderr } of results) {
    if (status !== 2 || !stderr.includes("limit of")) throw new Error(`${name} was not refused: ${stderr}`);
  }
  const [slowest, largest] = [worst(results, "cpu"), worst(results, "mebibytes")];
  row(`The most CPU of ${results.length} refusals (${slowest.name})`, ms(slowest.cpu), "", "");
  row(`The largest of them (${largest.name})`, `${Math.round(largest.mebibytes)} MiB`, "", "");
}
