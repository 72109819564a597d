// A baseline from the page's form.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { peer } from "./robot-support.js";
import { hostcheck, launchChromium, scratch } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
after(() => browser.close());

test("the page compares a server with a recording, and draws both answers", async (t) => {
  const recording = join(scratch(), "before.har");
  await hostcheck(["--url", await peer(t, "changed_server.py", "same"), "--har", recording]);
  const page = await ui.openForTest(t, browser, `${site.url}/`);
  await page.setInputFiles("[name=baseline]", recording);
  assert.deepEqual(ui.failed(await ui.runLive(page, await peer(t, "changed_server.py", "half"))), []);
  assert.deepEqual(ui.failed(await ui.runLive(page, await peer(t, "changed_server.py", "bgr"))), ["baseline.answers"]);
  assert.match(await page.textContent("#result"), /The baseline and the new answers/);
});
