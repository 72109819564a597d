// The guide page, as a room gets it: over plain http, which is no secure context.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { nextReport, openPage, staticPath } from "./page-support.js";
import { devserverPath, launchChromium, root, serve, statuses } from "./support.js";

const server = await serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", staticPath]);
const browser = await launchChromium(["--host-resolver-rules=MAP presenter.test 127.0.0.1"]);
after(() => browser.close());

const openGuide = (options) =>
  openPage(browser, `${server.url.replace("127.0.0.1", "presenter.test")}/workshop.html`, { wait: false, ...options });

const failed = (report) => Object.keys(statuses(report)).filter((id) => statuses(report)[id] === "fail");

async function attempt(card, button, text) {
  if (text !== undefined) await card.locator("textarea").fill(text);
  await card.locator(".workshop-mark").evaluate((mark) => mark.replaceChildren());
  await card.getByRole("button", { name: button }).click();
  return card.locator(".workshop-mark:not(:empty)").textContent();
}

test("the tour passes, breaks the declaration and the answer, and mends", async () => {
  const page = await openGuide();
  assert.equal(await page.evaluate(() => isSecureContext), false);
  const play = () => nextReport(page, () => page.locator("[data-play]:visible").click());
  const next = () => page.getByRole("button", { name: "Next" }).click();

  assert.equal((await play()).summary.pass, 21);
  for (const expected of [["health.observation"], ["invoke.trajectories"]]) {
    await next();
    await page.locator("[data-play]:visible").click();
    const caught = (id) =>
      document.querySelector("host-check").report.checks.some((c) => c.id === id && c.status === "fail");
    await page.waitForFunction(caught, expected[0]);
    assert.deepEqual(failed(await page.evaluate(() => document.querySelector("host-check").report)), expected);
  }
  await next();
  assert.deepEqual(
    (await play()).advice.map((advice) => advice.id),
    ["plan.sideways"],
  );
  await next();
  assert.deepEqual(failed(await play()), ["health.observation", "health.horizon"]);
  const apply = () =>
    nextReport(page, () => page.locator("[data-stage]").getByRole("button", { name: "Apply" }).first().click());
  await apply();
  assert.equal((await apply()).ok, true);
  assert.deepEqual(page.problems, []);
});

test("the engine marks each exercise wrong as set and right once solved", async () => {
  const page = await openGuide();
  const cards = await page.locator("[data-check]").all();
  assert.equal(cards.length, 8);
  for (const card of cards) {
    assert.equal(await attempt(card, "Mark"), `✕ Not yet: see ${await card.getAttribute("data-check")}.`);
    await card.getByRole("button", { name: "Solution" }).click();
    assert.equal(await attempt(card, "Mark"), "✓ Right.");
  }
  assert.equal(await page.locator("[data-score]").textContent(), "8 of 8 solved");

  const route = cards[4];
  await route.getByRole("button", { name: "Start over" }).click();
  assert.match(await attempt(route, "Hint"), /requires_route is not requiresRoute/);
  const deleted = (await route.locator("textarea").inputValue()).replace(/,\s*"requires_route": true/, "");
  assert.match(await attempt(route, "Mark", deleted), /That passes, but the model still gets no route/);
  assert.match(await attempt(route, "Mark", ""), /^✕/);
  assert.equal(await page.locator("[data-score]").textContent(), "7 of 8 solved");
});

test("the guide is accessible in both themes, fits a phone, and has larger type for a projector", async () => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await openGuide({ colorScheme, viewport: { width: 375, height: 800 } });
    await nextReport(page, () => page.locator("[data-play]:visible").click());
    await attempt(page.locator("[data-check]").first(), "Hint");
    await page.evaluate(readFileSync(join(root, "e2e/node_modules/axe-core/axe.min.js"), "utf8"));
    const violations = await page.evaluate(async () =>
      (await axe.run()).violations.map((v) => `${v.id}: ${v.nodes[0].html}`),
    );
    assert.deepEqual(violations, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    await page.getByLabel("Large type").check();
    assert.equal(
      await page.locator(".workshop h1").evaluate((h1) => getComputedStyle(h1.parentElement).fontSize),
      "23px",
    );
  }
});

test("the offline file has the guide too", async () => {
  const page = await openPage(browser, pathToFileURL(join(staticPath, "hostcheck.html")).href);
  await page.getByRole("link", { name: "Guide" }).click();
  assert.match(await attempt(page.locator("[data-check]").first(), "Hint"), /strictly increasing/);
});
