import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { checkModes, deliveries } from "./page-browsers.js";
import { findBrowser } from "./support.js";

const executablePath = findBrowser("FIREFOX", ["firefox-esr", "firefox"], "sudo apt-get install firefox-esr");
const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
after(() => browser.close());

for (const [name, url] of Object.entries(await deliveries())) {
  test(`every mode of the ${name} works in Firefox`, async () => {
    const page = await browser.newPage();
    await page.goto(url, { timeout: 120_000 });
    await checkModes((walk, argument) => page.evaluate(walk, argument));
  });
}
