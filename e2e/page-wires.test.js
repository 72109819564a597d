// The thin wires on the page: those that a browser can reach get the command's verdict, and the other says why not.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { hostcheck, hostcheckPath, launchChromium, serve, statuses } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
const page = await ui.openPage(browser, `${site.url}/`);
after(() => browser.close());

async function reference(t, wire, fault) {
  const args = ["reference-host", "--port", "0", "--contract", wire, "--fault", fault];
  const host = await serve(hostcheckPath, args, { ready: /\w+:\/\/127\.0\.0\.1:\d+(?=\D)/ });
  t.after(host.stop);
  return host.url;
}

for (const wire of ["starvla", "roboarena", "behavior", "vla-eval", "openvla"]) {
  test(`${wire} is detected and passes, and its NaN fails`, async (t) => {
    const url = await reference(t, wire, "");
    const sound = await ui.runLive(page, url);
    assert.deepEqual([sound.ok, sound.summary.warn], [true, 0], sound.error);
    assert.equal(sound.contract, (await hostcheck(["--url", url])).report.contract);
    assert.equal(statuses(sound)[`${wire}.actions.finite`], "pass");
    const faulty = await ui.runLive(page, await reference(t, wire, "nan"));
    assert.deepEqual(ui.failed(faulty), [`${wire}.actions.finite`]);
  });
}

test("GR00T's ZeroMQ is out of a page's reach, which is no failure", async (t) => {
  await ui.openTab(page, "Live host");
  await ui.chooseContract(page, "gr00t");
  const report = await ui.runLive(page, await reference(t, "gr00t", ""));
  assert.equal(report.summary.fail, 0);
  assert.match(report.error, /ZeroMQ/);
});
