// The verdict is in view, and the keyboard holds no surprise.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { launchChromium } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION } = ui;
const browser = await launchChromium();
const site = await ui.serveStatic();
after(() => browser.close());

const open = (t, options) => ui.openForTest(t, browser, `${site.url}/`, options);
const PHONE = { viewport: { width: 375, height: 600 }, hasTouch: true, isMobile: true };
const LONG_AND_BROKEN = BROKEN_DECLARATION.replace("{", `{${"\n".repeat(30)}`);

async function inView(page, selector) {
  const { y, height } = await page.locator(selector).boundingBox();
  return y >= 0 && y + height <= page.viewportSize().height + 1;
}

test("keys look through the examples, and only Enter takes one", async (t) => {
  const page = await open(t);
  await ui.paste(page, DECLARATION);
  await page.locator(".examples:visible").focus();
  for (const key of ["ArrowDown", "End", "ArrowUp"]) await page.keyboard.press(key);
  assert.ok(await page.getByText("Enter opens it").isVisible());
  await page.keyboard.press("Escape");
  assert.equal(await page.inputValue(".examples:visible"), "");
  assert.equal(await page.inputValue("#text"), DECLARATION);
  await ui.nextReport(page, async () => {
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  });
  assert.notEqual(await page.inputValue("#text"), DECLARATION);
});

test("a second Enter on Apply or Undo types nothing", async (t) => {
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  for (const [name, text] of [
    ["Apply", DECLARATION],
    ["Undo", BROKEN_DECLARATION],
  ]) {
    await ui.nextReport(page, () => page.getByRole("button", { name, exact: true }).press("Enter"));
    await page.keyboard.press("Enter");
    assert.equal(await page.inputValue("#text"), text);
  }
});

test("on a phone, typing keeps its place and shows the headline, and a paste or a fix shows the verdict", async (t) => {
  const page = await open(t, PHONE);
  await ui.nextReport(page, () => page.fill("#text", LONG_AND_BROKEN));
  await page.evaluate(() => scrollTo(0, 0));
  await page.locator("#glance", { hasText: "1 check fails" }).waitFor();
  assert.deepEqual([await inView(page, "#glance"), await inView(page, ".verdict")], [true, false]);
  // Not the locator's tap, which would scroll first.
  const strip = await page.locator("#glance").boundingBox();
  await page.touchscreen.tap(strip.x + 20, strip.y + 20);
  await page.locator("#glance").waitFor({ state: "hidden" });
  assert.ok(await inView(page, ".verdict"));
  for (const act of [
    () => ui.paste(page, `${LONG_AND_BROKEN}\n`),
    () => ui.nextReport(page, () => page.getByRole("button", { name: "Apply" }).tap()),
    () => ui.dropFiles(page, [ui.upload("h.json", DECLARATION)]),
  ]) {
    await page.evaluate(() => scrollTo(0, 0));
    await act();
    assert.ok(await inView(page, ".verdict"), String(act));
  }
});

test("a new result starts at its top, on the page and in an embed", async (t) => {
  const page = await open(t, { viewport: { width: 1280, height: 500 } });
  await page.evaluate(async (text) => {
    const element = document.querySelector("host-check");
    await element.showExample("healthz-broken.json");
    scrollTo(0, 600);
    await element.check(`${element.value} `);
    window.topOnPage = element.shadowRoot.querySelector(".verdict").getBoundingClientRect().top;

    const embed = document.body.appendChild(document.createElement("host-check"));
    embed.style.setProperty("--hostcheck-result-height", "10em");
    await embed.check(text);
    const result = embed.shadowRoot.querySelector("#result");
    result.scrollTop = 80;
    window.scrolls = [result.scrollTop];
    await embed.check(`${text} `);
    window.scrolls.push(result.scrollTop);
  }, BROKEN_DECLARATION);
  assert.ok((await page.evaluate(() => window.topOnPage)) >= 0);
  assert.deepEqual(await page.evaluate(() => window.scrolls), [80, 0]);
});
