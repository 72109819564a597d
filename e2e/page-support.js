// Drives the page as a user does. Playwright's selectors pierce the element's shadow root.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { deflateSync } from "node:zlib";
import { hostcheckPath, root, serve } from "./support.js";

export const staticPath = join(root, "static");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".json": "application/json" };

/** Serves a handler on a free loopback port, without keeping the process alive. */
export async function listen(handler) {
  const server = createServer(handler).on("connection", (socket) => socket.unref());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, stop, server };
}

/**
 * A plain file server, as a CDN is. `requests` lists the paths asked for.
 * `intercept(path, response)` may answer by itself, and then returns true.
 */
export async function serveStatic({ folder = staticPath, prefix = "", headers = {}, intercept } = {}) {
  const requests = [];
  const server = await listen(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://any").pathname).replace(/\/$/, "/index.html");
    requests.push(path);
    for (const [name, value] of Object.entries({ "Access-Control-Allow-Origin": "*", ...headers }))
      response.setHeader(name, value);
    if (await intercept?.(path, response)) return;
    const data =
      path.startsWith(`${prefix}/`) &&
      (await readFile(join(folder, normalize(path.slice(prefix.length)))).catch(() => {}));
    response
      .writeHead(data ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" })
      .end(data || "");
  });
  return { ...server, url: server.url + prefix, requests };
}

/** Opens a page in a context of its own, and waits for the engine's first verdict. `page.problems` lists uncaught errors. */
export async function openPage(browser, url, { wait = true, ...contextOptions } = {}) {
  const page = await browser.newPage(contextOptions);
  page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT_MS ?? 120_000));
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  await page.goto(url);
  if (wait) await settled(page);
  return page;
}

/** Opens a page for the length of a test, which fails if the page had an uncaught error. */
export async function openForTest(t, browser, url, options) {
  const page = await openPage(browser, url, options);
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  return page;
}

/** Resolves to the report on screen, once there is one. */
export async function settled(page) {
  const ready = () => {
    const element = document.querySelector("host-check");
    return !element?.shadowRoot?.querySelector("#result[aria-busy=true]") && element?.report;
  };
  return (await page.waitForFunction(ready)).jsonValue();
}

/** Does something, and resolves to the report that it leads to. */
export async function nextReport(page, action) {
  await page.evaluate(() => {
    window.reportBefore = document.querySelector("host-check").report;
  });
  await action();
  const changed = () => {
    const { report, shadowRoot } = document.querySelector("host-check");
    const notice = shadowRoot.querySelector("#notice").textContent;
    if (shadowRoot.querySelector("#result[aria-busy=true]")) return false;
    return notice ? { notice } : report !== window.reportBefore && report;
  };
  const report = await (await page.waitForFunction(changed)).jsonValue();
  if (report.notice) throw new Error(report.notice);
  return report;
}

export const openTab = (page, name) => page.getByRole("tab", { name }).click();

export const chooseContract = (page, name) => page.selectOption("#contract", name);

/** Sets options by their names in the JS API. Each must be on show for the current tab and contract. */
export async function setOptions(page, options) {
  for (const [name, value] of Object.entries(options)) {
    await page.locator("details.options").evaluate((details) => details.setAttribute("open", ""));
    const control = page.locator(`#options [name=${name}]:visible, #${name}:visible`);
    if (typeof value === "boolean") await control.setChecked(value);
    else if (name === "requestFile") await control.setInputFiles(value);
    else if (["benchmark", "observation"].includes(name)) await control.selectOption(value);
    else await control.fill(name === "rig" && typeof value !== "string" ? JSON.stringify(value) : String(value));
  }
}

/** Replaces the editor's text, as a paste does. */
export async function paste(page, text) {
  await openTab(page, "Paste");
  await settled(page);
  return nextReport(page, () =>
    page.locator("#text").evaluate((area, value) => {
      area.value = value;
      area.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste", bubbles: true }));
    }, text),
  );
}

/** Replaces the files of the Files tab. They are paths, or Playwright's {name, mimeType, buffer}. */
export async function dropFiles(page, files, picker = "#pick-files") {
  await openTab(page, "Files");
  await page.locator("[data-action=clear]").dispatchEvent("click");
  await page.locator("#result .empty").waitFor();
  return nextReport(page, () => page.locator(picker).setInputFiles(files));
}

export const dropFolder = (page, path) => dropFiles(page, path, "#pick-folder");

/** A file for a picker, made in memory. */
export const upload = (name, data) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(data) });

/** Adds files to those of the Files tab. */
export const addFiles = (page, files) => nextReport(page, () => page.locator("#pick-files").setInputFiles(files));

export const fileNames = (page) => page.locator("#file-list .name").allTextContents();

/** The fragment of a share link. */
export const linkTo = (state) => `#share=1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;

/** Fills the live form. With spendEpisode it chooses an episode that an earlier run listed. */
export async function fillLive(page, url, { token, contract, spendEpisode, ...options } = {}) {
  await openTab(page, "Live host");
  if (contract) await chooseContract(page, contract);
  await page.fill("#url", url);
  if (token !== undefined) await page.fill("#token", token);
  if (spendEpisode) await page.selectOption("#episode", spendEpisode);
  await setOptions(page, options);
}

export async function runLive(page, url, options = {}) {
  await fillLive(page, url, options);
  return nextReport(page, async () => {
    await page.getByRole("button", { name: "Check host" }).click();
    if (options.spendEpisode) await page.getByRole("button", { name: "Spend it for good" }).click();
  });
}

export async function runDemo(page, fault = "", contract = "model-host") {
  await chooseContract(page, contract);
  await openTab(page, "Demo");
  await settled(page);
  return nextReport(page, () => page.locator(".faults:visible").selectOption(fault));
}

/** Clicks a button by its name, and resolves to the bytes that it downloads. */
export async function download(page, name) {
  const button = page.getByRole("button", { name, exact: true }).first();
  const [saved] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await saved.path());
}

/** Starts a reference host in a process of its own, on another origin than any page's. */
export const referenceHost = (...args) => serve(hostcheckPath, ["reference-host", "--port", "0", ...args]);

export const DECLARATION = `{
  "ok": true,
  "family": "café 🚗",
  "camera_profile": "alpamayo-4cam",
  "horizon_s": 6.4,
  "capabilities": {"observation": {"frameHistoryOffsetsS": [-0.1, 0]}}
}
`;

/** The same, with one mistake, which has an edit and follows characters of more than one byte. */
export const BROKEN_DECLARATION = DECLARATION.replace("6.4", '"6.4"');

/** Lists the checks that failed. */
export const failed = (report) => report.checks.filter(({ status }) => status === "fail").map(({ id }) => id);
