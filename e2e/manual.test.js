// The manual: its walks against a reference host print what it says, and its links lead somewhere.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { hostcheckPath, root, run, serve } from "./support.js";

for (const name of ["conformance.md", "long-runs.md"]) {
  test(`the walk in ${name} is true`, async (t) => {
    const page = readFileSync(join(root, "docs", name), "utf8");
    const [, server, check, output] = /```sh\nhostcheck (.*) &\nhostcheck (.*)\n```[^`]*```text\n([^`]*)\n```/.exec(
      page,
    );
    const host = await serve(hostcheckPath, server.replace("8765", "0").split(" "));
    t.after(host.stop);
    const { stdout } = await run(hostcheckPath, check.replace("8765", new URL(host.url).port).split(" "));
    const printed = stdout.split("\n");
    for (const line of output.split("\n")) {
      const matches = (got) => (line.endsWith("…") ? got.startsWith(line.slice(0, -1)) : got === line);
      assert.ok(printed.some(matches), `${line}\nis not in\n${stdout}`);
    }
  });
}

test("every link of the manual leads to a file, and to a heading of it", () => {
  const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => join("docs", name))];
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = [];
  for (const page of pages.filter((name) => name.endsWith(".md"))) {
    const text = readFileSync(join(root, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
    for (const [link, file, heading] of text.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(root, dirname(page), file) : join(root, page);
      const headings = () => [...readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm)].map((found) => anchor(found[1]));
      if (!existsSync(target) || (heading && !headings().includes(heading))) broken.push(`${page} ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
