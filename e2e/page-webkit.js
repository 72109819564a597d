// The walk that Firefox takes, in WebKitGTK. It is no part of `make test`: xvfb-run -a node e2e/page-webkit.js
import { spawn } from "node:child_process";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { checkModes, deliveries } from "./page-browsers.js";
import { listen } from "./page-support.js";
import { findBrowser } from "./support.js";

// The driver cannot pick a port by itself.
const spare = await listen(() => {});
spare.stop();
const path = findBrowser("WEBKIT_DRIVER", ["WebKitWebDriver"], "sudo apt-get install webkit2gtk-driver xvfb");
const driver = spawn(path, [`--port=${new URL(spare.url).port}`], { stdio: "ignore" });
process.on("exit", () => driver.kill());
driver.unref();

async function command(route, body, method = "POST") {
  const { value } = await (await fetch(spare.url + route, { method, body: JSON.stringify(body) })).json();
  if (value?.error && value.stacktrace !== undefined) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

for (let tries = 0; tries < 100 && !(await fetch(`${spare.url}/status`).catch(() => {})); tries++) await sleep(100);
const { sessionId } = await command("/session", { capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } } });
const session = `/session/${sessionId}`;
after(() => command(session, undefined, "DELETE"));

for (const [name, url] of Object.entries(await deliveries())) {
  test(`every mode of the ${name} works in WebKitGTK`, async () => {
    await command(`${session}/url`, { url });
    await checkModes(async (walk, argument) => {
      const script = `return (${walk})(arguments[0]).then(JSON.stringify)`;
      return JSON.parse(await command(`${session}/execute/sync`, { script, args: [argument] }));
    });
  });
}
