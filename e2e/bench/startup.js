// Navigation to the first verdict of the engine, beside the least Go program that a page can load.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { BROKEN_DECLARATION, nextReport, openPage } from "../page-support.js";
import { devserverPath, launchChromium, run, scratch, serve } from "../support.js";
import { median, ms, ratio, row } from "./measure.js";

const EMPTY_PAGE = `<!doctype html><script type="module">
const worker = new Worker("worker.js");
worker.onmessage = () => document.dispatchEvent(new Event("report"));
worker.postMessage(await WebAssembly.compileStreaming(fetch("empty.wasm.gz")));
</script>`;
const EMPTY_WORKER = `importScripts("wasm_exec.js");
onmessage = async ({ data }) => { const go = new Go(); go.run(await WebAssembly.instantiate(data, go.importObject)); };`;

async function serveEmptyProgram() {
  const cwd = scratch();
  writeFileSync(
    join(cwd, "main.go"),
    'package main\nimport "syscall/js"\nfunc main() { js.Global().Call("postMessage", 1) }\n',
  );
  await run("go", ["build", "-ldflags=-s -w", "-o", "empty.wasm", "main.go"], {
    cwd,
    env: { GOOS: "js", GOARCH: "wasm" },
  });
  // Packed as the lean engine is, so that the dev server sends both in brotli.
  const module = readFileSync(join(cwd, "empty.wasm"));
  const params = { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(cwd, "empty.wasm.gz"), gzipSync(module, { level: 9 }));
  writeFileSync(join(cwd, "empty.wasm.br"), brotliCompressSync(module, { params }));
  const goRoot = (await run("go", ["env", "GOROOT"])).stdout.trim();
  copyFileSync(join(goRoot, "lib/wasm/wasm_exec.js"), join(cwd, "wasm_exec.js"));
  writeFileSync(join(cwd, "index.html"), EMPTY_PAGE);
  writeFileSync(join(cwd, "worker.js"), EMPTY_WORKER);
  return serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", cwd]);
}

/** Times a first and a second visit in a new browser. */
async function visitTwice(url, megabits) {
  const browser = await launchChromium();
  const page = await browser.newPage();
  if (megabits) {
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    const speed = (megabits * 1e6) / 8;
    await session.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 20,
      downloadThroughput: speed,
      uploadThroughput: speed,
    });
  }
  await page.addInitScript(() => {
    window.verdictAt = new Promise((resolve) => document.addEventListener("report", () => resolve(performance.now())));
  });
  const times = [];
  for (let visit = 0; visit < 2; visit++) {
    await page.goto("about:blank");
    await page.waitForTimeout(700); // the browser's own start-up is not the page's
    await page.goto(url, { waitUntil: "commit" });
    times.push(await page.evaluate(() => window.verdictAt));
  }
  await browser.close();
  return times;
}

/** What a first visit transfers until the verdict on a pasted declaration. */
export async function transfer(browser, site) {
  const page = await openPage(browser, site.url);
  await nextReport(page, () => page.fill("#text", BROKEN_DECLARATION));
  const sizes = await page.evaluate(() => performance.getEntries().map((entry) => entry.transferSize ?? 0));
  await page.close();
  const sent = sizes.reduce((sum, size) => sum + size) / 1e6;
  row("Bytes from the dev server until a pasted declaration's verdict", `${sent.toFixed(2)} MB`, "", "");
}

export async function startup(site) {
  const empty = await serveEmptyProgram();
  for (const megabits of [0, 10]) {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < (megabits ? 3 : 5); round++) {
      ours.push(await visitTwice(site.url, megabits));
      theirs.push(await visitTwice(empty.url, megabits));
    }
    for (const [visit, name] of ["cold", "second visit"].entries()) {
      const [a, b] = [ours, theirs].map((rounds) => median(rounds.map((times) => times[visit])));
      const network = megabits ? `${megabits} Mbit/s and 20 ms` : "loopback";
      row(`Navigation to first verdict, ${name}, ${network}`, ms(a), `${ms(b)}, an empty Go program`, ratio(a, b));
    }
  }
}
