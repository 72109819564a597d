// The live form: detection, consent, the verdict's tie to the form, and the ways out that it prints.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { assertConforms, peers, startDevserver } from "./cors-support.js";
import * as ui from "./page-support.js";
import { devserverPath, launchChromium, pythonPath, root, run, scratch, serve } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
const host = await ui.referenceHost();
const small = { frameSize: "64x48" };
after(() => browser.close());

const open = (t, url = `${site.url}/`) => ui.openForTest(t, browser, url);
const menuText = (page) => page.locator("#contract").evaluate((menu) => menu.selectedOptions[0].text);
const shown = (page, label) => page.locator(`pre[aria-label="${label}"]`).textContent();
const click = (page, name) => ui.nextReport(page, () => page.getByRole("button", { name }).click());

/** Runs the relay's command as the page prints it, and resolves to the dev server that it starts. */
async function startShownRelay(t, page) {
  const env = { PATH: `${dirname(devserverPath)}:${process.env.PATH}` };
  const command = `exec ${await shown(page, "relay command")}`;
  const relay = await serve("sh", ["-c", command], { env, cwd: root });
  t.after(relay.stop);
  return relay;
}

test("Detect names an openpi server that wants DROID, and marks Observation while it is wrong", async (t) => {
  const page = await open(t);
  const droid = await serve(pythonPath, [join(peers, "policy_server.py"), "openpi"]);
  t.after(droid.stop);
  assert.deepEqual(ui.failed(await ui.runLive(page, droid.url)), []);
  assert.equal(await menuText(page), "Detect: openpi policy server");
  await ui.setOptions(page, { observation: "libero" });
  assert.deepEqual(ui.failed(await click(page, "Check host")), []);
  assert.doesNotMatch(await page.textContent("#result"), /Mend the exception/);
  const observation = page.locator(".needed [name=observation]");
  await observation.selectOption("droid");
  const report = await click(page, "Check host");
  assert.deepEqual([report.ok, report.error, await observation.count()], [true, undefined, 0]);
  assert.equal(await page.inputValue("#contract"), "");
});

test("a contract that was chosen by hand can be given back to Detect, in the menu or under the failure", async (t) => {
  const page = await open(t);
  const { url } = await ui.referenceHost("--contract", "loongforge");
  for (const giveBack of [
    () => ui.runLive(page, url, { contract: { label: "Detect" } }),
    () => click(page, "Detect it"),
  ]) {
    assert.equal((await ui.runLive(page, url, { contract: "openpi" })).ok, false);
    assert.equal(await menuText(page), "openpi policy server");
    assert.equal((await giveBack()).ok, true);
    assert.match(await menuText(page), /^Detect: LoongForge/);
  }
});

test("Detect finds a robot server at a bare address, and benchkit through the relay", async (t) => {
  const robot = await ui.referenceHost("--contract", "openpi");
  const sim = await ui.referenceHost("--contract", "benchkit");
  const page = await open(t, (await startDevserver("--relay", sim.url)).url);
  assert.equal((await ui.runLive(page, robot.url.replace("ws://", ""))).ok, true);
  assert.match(await menuText(page), /^Detect: openpi/);
  assert.equal((await ui.runLive(page, sim.url)).ok, true);
  assert.match(await menuText(page), /^Detect: benchkit/);
  assert.ok(await page.locator("#episode").isVisible());
});

test("a verdict goes when the URL, token, contract or an option changes, and comes back with them", async (t) => {
  const page = await open(t);
  assertConforms(await ui.runLive(page, host.url, small));
  const onScreen = async () => [await page.locator(".verdict").count(), await page.locator("#exports").isVisible()];
  for (const [field, other, same] of [
    ["#url", `${host.url}/other`, host.url],
    ["#token", "another", ""],
    ["[name=decisions]", "2", ""],
  ]) {
    await page.fill(field, other);
    assert.deepEqual(await onScreen(), [0, false], field);
    assert.equal(await page.evaluate(() => document.querySelector("host-check").report), undefined);
    await page.fill(field, same);
    assert.deepEqual(await onScreen(), [1, true], field);
  }
  await ui.chooseContract(page, "benchkit");
  assert.deepEqual(await onScreen(), [0, false]);
  assert.ok(String(await ui.download(page, "Save that run")).includes(`${host.url}/healthz`));
});

test("consent to evict is for one address and one run", async (t) => {
  const page = await open(t);
  const start = () => ui.referenceHost("--contract", "loongforge", "--fault", "lingbot");
  const [first, second] = await Promise.all([start(), start()]);
  const inference = (report) => report.checks.find(({ id }) => id === "lf.infer.ok").status;
  assert.equal(inference(await ui.runLive(page, first.url, { evict: true })), "pass");
  assert.equal(inference(await click(page, "Check host")), "warn");
  await page.check("#evict");
  assert.equal(inference(await ui.runLive(page, second.url)), "warn");
});

test("an episode's cap is offered before it is spent, and then it is marked and not offered again", async (t) => {
  const page = await open(t);
  const sim = await ui.referenceHost("--contract", "benchkit");
  await ui.runLive(page, sim.url, { contract: "benchkit", decisions: 2 });
  const [first, second] = [1, 2].map((n) => page.locator("#episode option").nth(n));
  await page.selectOption("#episode", { index: 1 });
  await page.click("#start");
  await page.getByLabel(/Set Decisions to 6/).check();
  const report = await click(page, "Spend it for good");
  assert.deepEqual([report.ok, await page.locator(".verdict").count()], [true, 1]);
  assert.doesNotMatch(JSON.stringify(report), /--decisions/);
  await page.fill("#url", host.url);
  await ui.runLive(page, sim.url);
  assert.match(await first.textContent(), /^\(spent\) /);
  assert.deepEqual(await Promise.all([first, second].map((entry) => entry.evaluate((o) => o.disabled))), [true, false]);

  sim.stop();
  await ui.runLive(page, sim.url, { spendEpisode: await second.getAttribute("value") });
  assert.doesNotMatch(await shown(page, "hostcheck command"), /--spend-episode/);
});

test("the capture kit has the form's URL and options, and the command shown runs it", async (t) => {
  const page = await open(t);
  await ui.fillLive(page, `${host.url}/healthz`, { decisions: 2, deadlineMs: 45000, ...small });
  const health = await fetch(`${host.url}/healthz`, { headers: { Authorization: "Bearer any" } });
  await ui.paste(page, await health.text());
  const cwd = scratch();
  writeFileSync(join(cwd, "hostcheck-capture.tar.gz"), await ui.download(page, "Capture kit"));
  const captured = await run("sh", ["-c", await shown(page, "capture command")], { cwd });
  assert.equal(captured.status, 0, captured.stderr);
  const settings = readFileSync(join(cwd, "hostcheck-capture/settings.sh"), "utf8");
  for (const part of [host.url, "decisions=2", "deadline_ms=45000", "64x48"]) assert.ok(settings.includes(part), part);
  assertConforms(await ui.dropFiles(page, [join(cwd, "hostcheck-run.har")]));
});

test("a port that browsers refuse is named, and the relay's command gets past it beside a running dev server", async (t) => {
  const server = createServer((_, response) => response.end("{}"));
  t.after(() => server.close().closeAllConnections());
  const bind = (port) =>
    new Promise((resolve) => server.once("error", () => resolve(false)).listen(port, "127.0.0.1", () => resolve(true)));
  for (const port of [6666, 6667, 6668, 6669, 6000]) if (await bind(port)) break;
  const { port } = server.address();
  const page = await open(t, (await startDevserver()).url);
  for (const scheme of ["ws", "http"]) {
    const { error } = await ui.runLive(page, `${scheme}://127.0.0.1:${port}`);
    assert.match(error, new RegExp(`port ${port}: browsers refuse this port`));
    assert.doesNotMatch(await shown(page, "hostcheck command"), /--contract/);
  }
  assert.match(await shown(page, "relay command"), /--addr 127\.0\.0\.1:0$/);
  const relayed = await open(t, (await startShownRelay(t, page)).url);
  assert.equal((await ui.runLive(relayed, `http://127.0.0.1:${port}`)).error, undefined);
  await assert.rejects(ui.runLive(page, "127.0.0.1:99999"), /port 99999, and a port is from 1 to 65535/);
});

test("a robot server's key cannot leave a page, and goes through the relay that the page names", async (t) => {
  const token = "the-key-of-the-robot";
  const robot = await ui.referenceHost("--contract", "openpi");
  const gate = await ui.listen((_, response) => response.writeHead(401).end());
  t.after(gate.stop);
  gate.server.on("upgrade", (request, socket) => {
    if (request.headers.authorization !== `Api-Key ${token}`) return socket.end("HTTP/1.1 401 Unauthorized\r\n\r\n");
    const behind = connect(new URL(robot.url).port, "127.0.0.1").unref();
    const head = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    behind.write(`GET / HTTP/1.1\r\n${head.join("")}\r\n`);
    for (const end of [socket, behind]) end.on("error", () => {});
    socket.pipe(behind).pipe(socket);
  });
  const url = gate.url.replace("http", "ws");
  const page = await open(t);
  assert.match((await ui.runLive(page, url, { token })).error, /a page cannot send the key/);
  assert.match(await shown(page, "hostcheck command"), /--token-env API_KEY/);
  const relayed = await open(t, (await startShownRelay(t, page)).url);
  const report = await ui.runLive(relayed, url, { token });
  assert.deepEqual([report.error, ui.failed(report)], [undefined, []]);
});

test("Ego speed takes a decimal comma, and names one that may mean thousands", async (t) => {
  const page = await open(t);
  await ui.paste(page, ui.DECLARATION);
  assert.equal((await ui.nextReport(page, () => ui.setOptions(page, { egoSpeed: "5,5" }))).ok, true);
  assert.equal(await page.textContent("#changed"), "--ego-speed 5.5");
  await assert.rejects(
    ui.nextReport(page, () => ui.setOptions(page, { egoSpeed: "1,000" })),
    /Ego speed .* such as 5\.5, not "1,000"/,
  );
  assert.equal(await page.inputValue("#text"), ui.DECLARATION);
});
