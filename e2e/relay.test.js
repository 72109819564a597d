// The page finds the dev server's reference hosts and its relay, and checks hosts that have no CORS.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertConforms, env, faults, peers, startDevserver, startFrameworks, token } from "./cors-support.js";
import { listen, nextReport, openPage, openTab, runLive, serveStatic } from "./page-support.js";
import { hostcheck, launchChromium, pythonPath, serve, statuses } from "./support.js";

const frameworks = startFrameworks();
const browser = await launchChromium();
after(async () => {
  frameworks.stop();
  await browser.close();
});

async function relayed(t, url) {
  const site = await startDevserver("--relay", url);
  const page = await openPage(browser, site.url);
  t.after(async () => {
    await page.close();
    site.stop();
  });
  return { site, page };
}

const options = { token, frameSize: "64x36" };

test("with no relay, the first live run is a cross-origin one against the reference host", async () => {
  const site = await startDevserver();
  const page = await openPage(browser, site.url);
  const { hosts, relay } = await (await fetch(`${site.url}/devserver.json`)).json();
  assert.equal(relay, undefined);
  assert.notEqual(hosts["model-host"], site.url);
  await openTab(page, "Live host");
  await page.waitForFunction(
    (url) => document.querySelector("host-check").shadowRoot.querySelector("#url").value === url,
    hosts["model-host"],
  );
  assertConforms(await nextReport(page, () => page.getByRole("button", { name: "Check host" }).click()));
  await page.close();
});

for (const framework of ["FastAPI", "Flask", "aiohttp"]) {
  test(`${framework} with no CORS passes through the relay`, async (t) => {
    const url = await frameworks.host(framework);
    const { page } = await relayed(t, url);
    assertConforms(await runLive(page, `${url}/healthz`, options));
  });
}

test("a host that is down is reported as the command reports it, and a relay that is down is not", async (t) => {
  const gone = await listen(() => {});
  const { page, site } = await relayed(t, gone.url);
  gone.stop();
  const { report } = await hostcheck(["--url", gone.url], { env });
  assert.deepEqual(faults(report), ["health.reachable fail"]);
  assert.deepEqual((await runLive(page, gone.url, options)).checks, report.checks);

  const host = await listen(() => lost.site.stop());
  const lost = await relayed(t, host.url);
  const blocked = await runLive(lost.page, host.url, options);
  assert.match(blocked.error, /the relay did not answer/);
  assert.deepEqual(new Set(Object.values(statuses(blocked))), new Set(["skipped"]));
  site.stop();
});

test("another URL is not relayed, and the page says which one is", async (t) => {
  const [target, other] = [await frameworks.host("Flask"), await frameworks.host("Flask")];
  const { page } = await relayed(t, target);
  assert.match((await runLive(page, other, options)).error, /no CORS/);
  assert.ok((await page.locator(".help").textContent()).includes(`relays only to ${target}`));
});

test("a page of another origin cannot use the relay, and a host's HTML cannot run on the dev server's", async (t) => {
  let asked = 0;
  const host = await listen((_, response) => {
    asked++;
    const headers = { "Content-Type": "text/html", "Set-Cookie": "theirs=1" };
    response.writeHead(200, headers).end("<script>localStorage.theirs = 1</script>");
  });
  const { page, site } = await relayed(t, host.url);
  const foreign = await openPage(browser, (await serveStatic()).url);
  const headers = { "Hostcheck-Method": "GET", "Hostcheck-Url": `${host.url}/healthz` };
  const send = ([url, init]) => fetch(url, init).then(String, (error) => error.name);
  assert.equal(await foreign.evaluate(send, [`${site.url}/relay`, { method: "POST", headers }]), "TypeError");
  await foreign.evaluate(send, [`${site.url}/relay`, { method: "POST", headers, mode: "no-cors" }]);
  assert.equal((await foreign.goto(`${site.url}/relay`)).status(), 405);
  await foreign.close();
  assert.equal(asked, 0);

  assert.deepEqual(faults(await runLive(page, host.url, options)), ["health.reachable fail"]);
  assert.deepEqual(await page.evaluate(() => [document.cookie, localStorage.getItem("theirs")]), ["", null]);
});

test("the page's key reaches a robot server through the relay, and without one the server is not blamed", async (t) => {
  const key = "example-key";
  const server = await serve(pythonPath, [join(peers, "other_servers.py"), "openpi", key]);
  t.after(server.stop);
  const url = server.url.replace("http", "ws");

  const alone = await openPage(browser, (await serveStatic()).url);
  const blocked = await runLive(alone, url, { token: key });
  assert.deepEqual(faults(blocked), []);
  assert.match(blocked.error, /key/);
  assert.match(await alone.locator(".help").textContent(), /--relay/);
  await alone.close();

  const { page, site } = await relayed(t, url);
  const addresses = [];
  page.on("websocket", (socket) => addresses.push(socket.url()));
  const { report } = await hostcheck(["--url", url, "--token-env", "KEY"], { env: { KEY: key } });
  const passed = await runLive(page, url, { token: key });
  assert.deepEqual([passed.ok, statuses(passed)], [true, statuses(report)]);
  assert.deepEqual(addresses, [`${site.url.replace("http", "ws")}/relay`]);
  assert.ok(!(JSON.stringify(passed) + site.output()).includes(key));
  assert.match(JSON.stringify(await runLive(page, url, { token: "another-key" })), /HTTP 401/);
});
