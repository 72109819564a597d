// `make bench`: runs each piece of work beside something comparable, and prints a Markdown table.
// Names as arguments pick some of the benchmarks.
import { cpus } from "node:os";
import { staticPath } from "../page-support.js";
import { devserverPath, launchChromium, serve } from "../support.js";
import { declaration, largeAnswer, longDay, typing } from "./browser.js";
import { live } from "./live.js";
import { longMemory, perDecision } from "./long_runs.js";
import { row } from "./measure.js";
import { command, exportMemory, scale, size, start } from "./native.js";
import { odd, refusals } from "./refusals.js";
import { startup, transfer } from "./startup.js";
import { watch } from "./watch.js";

const site = await serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", staticPath]);
site.host = (await (await fetch(`${site.url}/devserver.json`)).json()).hosts["model-host"];
const browser = await launchChromium();

const benchmarks = {
  transfer,
  startup: () => startup(site),
  declaration,
  largeAnswer,
  typing,
  longDay,
  live,
  start,
  command,
  exportMemory,
  watch,
  longMemory,
  perDecision,
  odd,
  refusals,
  scale,
  size,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);

console.log(`${cpus().length} cores of ${cpus()[0].model}, Chromium ${browser.version()}\n`);
row("Work", "hostcheck", "Beside", "Ratio");
row("---", "---", "---", "---");
for (const name of chosen) await benchmarks[name](browser, site);
await browser.close();
