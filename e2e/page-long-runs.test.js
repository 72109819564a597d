// A long run with several clients, from the page's form.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { peer } from "./robot-support.js";
import { launchChromium } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
after(() => browser.close());

test("the page runs several clients, keeps little, and shows the times of all decisions", async (t) => {
  const page = await ui.openForTest(t, browser, `${site.url}/`);
  const options = { decisions: 120, clients: 3, budgetMs: 1 };
  const report = await ui.runLive(page, await peer(t, "busy_server.py", "racy"), options);
  assert.deepEqual([ui.failed(report), report.timings.count], [["time.budget"], 120]);
  assert.ok(report.leftOut > 80 && report.advice.some(({ id }) => id === "clients.crosstalk"));
  assert.match(await page.textContent("#result"), /119 later/);
});
