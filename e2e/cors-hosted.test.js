// What stops a hosted page before CORS does. Both names below are mapped to this test's own loopback servers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertConforms, faults, listenTLS, startDevserver } from "./cors-support.js";
import { openPage, runLive, serveStatic } from "./page-support.js";
import { launchChromium } from "./support.js";

const { hosts } = await (await fetch(`${(await startDevserver()).url}/devserver.json`)).json();
const host = hosts["model-host"];
const files = await serveStatic();
const port = await listenTLS((request, response) => files.server.emit("request", request, response));
const browser = await launchChromium([
  "--no-proxy-server",
  "--host-resolver-rules=MAP *.test 127.0.0.1",
  `--ip-address-space-overrides=127.0.0.1:${port}=public`,
]);
after(() => browser.close());
const options = { frameSize: "64x36" };

async function assertBlocked(page, url, cause) {
  const report = await runLive(page, url, options);
  assert.deepEqual(faults(report), []);
  assert.match(report.error, cause);
}

test("a public https page is told of mixed content and of the local network permission, and passes once it has that", async () => {
  const page = await openPage(browser, `https://docs.test:${port}/`, { ignoreHTTPSErrors: true });
  await assertBlocked(page, host.replace("127.0.0.1", "gpu.test"), /may not call a plain http/);
  await assertBlocked(page, host, /no permission to reach your machine/);
  await page.context().grantPermissions(["local-network-access"]);
  assertConforms(await runLive(page, host, options));
});

test("a page whose Content-Security-Policy leaves the host out is told so", async () => {
  const strict = await serveStatic({ headers: { "Content-Security-Policy": "connect-src 'self'" } });
  await assertBlocked(await openPage(browser, strict.url), host, /Content-Security-Policy forbids/);
});
