// The page for everyone: axe-core in both themes, the keyboard alone, and a narrow screen.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import * as ui from "./page-support.js";
import { launchChromium } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
const noCors = await ui.listen((_, response) => response.end("{}"));
after(() => browser.close());

/** Calls `look` on each kind of thing that the page shows. */
async function tour(page, look) {
  const unfold = () =>
    page
      .locator("details.fold, details.options")
      .evaluateAll((folds) => folds.map((fold) => fold.setAttribute("open", "")));
  await look("the opening example");
  await ui.nextReport(page, () => page.locator(".examples:visible").selectOption("healthz-broken.json"));
  await unfold();
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Share link").waitFor();
  await look("a broken declaration");
  await ui.openTab(page, "Files");
  await ui.nextReport(page, () => page.getByRole("button", { name: "An answer with a NaN" }).click());
  await look("a file");
  await ui.runLive(page, noCors.url);
  await look("a blocked run");
  await ui.runDemo(page, "short-plan");
  await look("the demo");
  for (const name of await page
    .locator("#contract option")
    .evaluateAll((options) => options.slice(2).map(({ value }) => value))) {
    await ui.runDemo(page, "", name);
    await look(`the demo of ${name}`);
  }
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe-core finds nothing in the ${colorScheme} theme`, async (t) => {
    const page = await ui.openPage(browser, `${site.url}/`, { colorScheme, reducedMotion: "reduce" });
    t.after(() => page.close());
    await page.evaluate(axe.source);
    const found = [];
    await tour(page, async (state) => {
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      found.push(...violations.map(({ id, nodes }) => `${state}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`));
    });
    assert.deepEqual(found, []);
  });
}

test("at 375 px the panes stack, and the page never scrolls sideways", async (t) => {
  const page = await ui.openPage(browser, `${site.url}/`, { viewport: { width: 375, height: 700 } });
  t.after(() => page.close());
  await tour(page, async (state) => {
    const [input, output] = await Promise.all([".input", ".output"].map((card) => page.locator(card).boundingBox()));
    assert.ok(output.y >= input.y + input.height, state);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, state);
    assert.ok(await page.locator("#result").evaluate((result) => result.scrollWidth <= result.clientWidth), state);
  });
});

test("the keyboard alone mends a declaration, runs the demo and changes the theme", async (t) => {
  const page = await ui.openPage(browser, `${site.url}/#example=model-host/healthz-broken.json`);
  t.after(() => page.close());
  async function tabTo(selector, key = "Tab") {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 60, `${key} never reaches ${selector}`);
      await page.keyboard.press(key);
    }
  }
  const press = (key) => ui.nextReport(page, () => page.keyboard.press(key));
  const spoken = () => page.locator("#spoken[role=status]").textContent();

  await tabTo("#theme");
  await page.keyboard.press("Enter");
  assert.equal(
    await page.locator(".input").evaluate((card) => getComputedStyle(card).backgroundColor),
    "rgb(23, 26, 33)",
  );
  for (const left of [1, 0]) {
    await tabTo("[data-action=apply]");
    assert.equal((await press("Enter")).summary.fail, left);
  }
  assert.match(await spoken(), /^The declaration passes/);
  await tabTo("[role=tab]", "Shift+Tab");
  assert.equal((await press("End")).complete, true);
  assert.match(await spoken(), /^The host conforms/);
  await tabTo(".faults");
  assert.equal((await press("ArrowDown")).ok, false);
  await tabTo("[data-format=json]");
  await Promise.all([page.waitForEvent("download"), page.keyboard.press("Space")]);
});
