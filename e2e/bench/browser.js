// Checks in a warm page: a declaration, a 10 MB answer, typing during a 64 MiB one, and a long day.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { openTab, settled } from "../page-support.js";
import { root, scratch } from "../support.js";
import { answer, median, ms, ratio, row, sideBySide, tenMegabytes } from "./measure.js";

/** Opens the page so that each Worker's WebAssembly memory can be read. */
export async function openMeasuredPage(browser, url) {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const hook = `{ const real = WebAssembly.instantiate;
      WebAssembly.instantiate = async (...args) => (self.instance = await real(...args)); }`;
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) =>
      create(blob.type === "text/javascript" ? new Blob([hook, blob], { type: blob.type }) : blob);
  });
  await page.goto(url);
  await settled(page);
  return page;
}

async function engineMemory(page) {
  const size = (worker) => worker.evaluate(() => self.instance.exports.mem.buffer.byteLength / 2 ** 20).catch(() => 0);
  return Math.round((await Promise.all(page.workers().map(size))).reduce((sum, mib) => sum + mib, 0));
}

/** Gives the page a file as `window.file`. */
async function hold(page, bytes) {
  const path = join(scratch(), "answer.msgpack");
  writeFileSync(path, bytes);
  const input = await page.evaluateHandle(() => Object.assign(document.createElement("input"), { type: "file" }));
  await input.setInputFiles(path);
  await input.evaluate(async ({ files }) => {
    window.file = new File([await files[0].arrayBuffer()], files[0].name);
  });
}

async function addRival(page) {
  const entry = join(root, "e2e/bench/rival.js");
  const [{ output }] = await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, lib: { entry, name: "rival", formats: ["iife"] } },
  });
  await page.evaluate(`${output[0].code}; window.rival = rival; 0`);
  await page.evaluate(async () => {
    window.validate = rival.compile(await (await fetch("model-host.v1.schema.json")).json());
  });
}

export async function declaration(browser, site) {
  const page = await openMeasuredPage(browser, site.url);
  for (const [name, horizon] of [
    ["sound", "$."],
    ["with a fault", '"$."'],
  ]) {
    const times = await page.evaluate(async (pattern) => {
      const element = document.querySelector("host-check");
      const [text, samples] = [element.value, []];
      for (let i = 1; i <= 150; i++) {
        const start = performance.now();
        await element.check(text.replace(/(?<="horizon_s": )[^,]*/, pattern.replace("$.", i)));
        element.getBoundingClientRect(); // lays the result out
        samples.push(performance.now() - start);
        await new Promise(requestAnimationFrame);
      }
      return samples.slice(50);
    }, horizon);
    row(
      `A warm declaration, ${name}, from input to rendered result`,
      ms(median(times)),
      "16 ms, one frame",
      ratio(median(times), 16),
    );
  }
  await page.close();
}

export async function largeAnswer(browser, site) {
  const page = await openMeasuredPage(browser, site.url);
  await addRival(page);
  await hold(page, tenMegabytes());
  const inPage = (work) => () =>
    page.evaluate(`(async () => { const start = performance.now();
    if (!(await (${work})())) throw new Error("the answer did not pass"); return performance.now() - start; })()`);
  const rendered = inPage(async () => (await document.querySelector("host-check").addFiles([file])).ok);
  const first = await rendered();
  const [shown, bare, theirs] = await sideBySide(
    9,
    async () => {
      await page.locator("[data-action=clear]").dispatchEvent("click");
      return rendered();
    },
    inPage(async () => (await (await import("./hostcheck.js")).check(file)).ok),
    inPage(async () => validate(await file.arrayBuffer())),
  );
  const beside = `${ms(theirs)}, @msgpack/msgpack and Ajv`;
  row("A 10 MB answer in Chromium, to its report", ms(bare), beside, ratio(bare, theirs));
  row(`The same, drawn on the page (${ms(first)} the first time)`, ms(shown), beside, ratio(shown, theirs));
  row("The engine's memory after 19 of those", `${await engineMemory(page)} MiB`, "", "");
  await page.close();
}

export async function typing(browser, site) {
  const page = await openMeasuredPage(browser, site.url);
  await hold(page, answer(37_300, 64));
  await page.evaluate(() => {
    // A gap between messages that the page sends itself is a task of something else.
    const { port1, port2 } = new MessageChannel();
    let last = performance.now();
    window.longest = 0;
    port1.onmessage = () => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
      setTimeout(() => port2.postMessage(0));
    };
    port2.postMessage(0);
    const start = performance.now();
    window.checking = document
      .querySelector("host-check")
      .addFiles([file])
      .catch(() => {})
      .then(() => performance.now() - start);
  });
  await openTab(page, "Paste");
  await page.locator("#text").pressSequentially(" ".repeat(30), { delay: 25 });
  const [took, longest] = await page.evaluate(async () => [await checking, longest]);
  row(
    `The longest pause while typing during a 64 MiB check (${ms(took)})`,
    ms(longest),
    "50 ms, a long task",
    ratio(longest, 50),
  );
  await page.close();
}

export async function longDay(browser, site) {
  const page = await openMeasuredPage(browser, site.url);
  const session = await page.context().newCDPSession(page);
  const work = async (checks, runs) => {
    await page.evaluate(async (count) => {
      const element = document.querySelector("host-check");
      for (let i = 1; i <= count; i++)
        await element.check(element.value.replace(/(?<="horizon_s": )[^,]*/, i % 2 ? i : `"${i}"`));
    }, checks);
    await openTab(page, "Live host");
    await page.fill("#url", site.host);
    for (let i = 0; i < runs; i++) {
      const report = page.evaluate(
        () => new Promise((resolve) => document.addEventListener("report", (e) => resolve(e.detail), { once: true })),
      );
      await page.getByRole("button", { name: "Check host" }).click();
      if ((await report).summary.pass !== 21) throw new Error("a live run did not pass");
    }
    await session.send("HeapProfiler.collectGarbage");
    const heap = (await session.send("Runtime.getHeapUsage")).usedSize / 2 ** 20;
    return { engine: await engineMemory(page), heap, nodes: (await session.send("Memory.getDOMCounters")).nodes };
  };
  const [early, late] = [await work(200, 20), await work(800, 80)];
  const text = ({ engine, heap, nodes }) => `${engine} MiB engine, ${heap.toFixed(1)} MiB page, ${nodes} nodes`;
  row(
    "Memory after 1,000 checks and 100 live runs",
    text(late),
    `${text(early)}, after a fifth of them`,
    ratio(late.engine + late.heap, early.engine + early.heap),
  );
  await page.close();
}
