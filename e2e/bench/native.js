// The command beside plain Python, how work grows with its size, and what the engine weighs.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { hostcheckPath, pythonPath, root, run, scratch } from "../support.js";
import { answer, median, metered, ms, ratio, row, sideBySide, tenMegabytes, timed, usualAnswer } from "./measure.js";

/** The command beside an empty Go program. Both are linked statically, as `make dist` does. */
export async function start() {
  const folder = scratch();
  const [source, empty, ours, input] = ["empty.go", "empty", "hostcheck", "answer"].map((name) => join(folder, name));
  writeFileSync(source, "package main\nfunc main() {}\n");
  writeFileSync(input, usualAnswer());
  const build = (program, what) =>
    execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", program, what], {
      cwd: root,
      env: { ...process.env, CGO_ENABLED: "0" },
    });
  build(empty, source);
  build(ours, "./cmd/hostcheck");
  // Node takes longer to start a program than the empty one runs, so Python does the timing.
  const time = (program) => async () => (await metered(program, [input])).time;
  const [usual, nothing] = await sideBySide(41, time(ours), time(empty));
  row("A usual answer, as a whole process", ms(usual), `${ms(nothing)}, an empty Go program`, ratio(usual, nothing));
}

export async function exportMemory() {
  const folder = scratch();
  const replies = [1, 2, 3].map((n) => join(folder, `${n}.msgpack`));
  for (const [i, path] of replies.entries()) writeFileSync(path, answer(31_200 + i, 64));
  const outputs = ["har", "html", "junit", "markdown"].map((format) => `--${format}=${join(folder, format)}`);
  const { status, mebibytes, stderr } = await metered(hostcheckPath, ["--json", ...outputs, ...replies]);
  if (status !== 0) throw new Error(stderr);
  const input = (3 * statSync(replies[1]).size) / 2 ** 20;
  const [used, beside] = [`${Math.round(mebibytes)} MiB`, `${Math.round(input)} MiB, the input`];
  row("Peak memory of three 56 MB replies, with every export", used, beside, ratio(mebibytes, input));
}

export async function command() {
  for (const [name, bytes] of [
    ["A 10 MB answer", tenMegabytes()],
    ["A usual answer (6 × 64 × 3)", usualAnswer()],
  ]) {
    const path = join(scratch(), "answer.msgpack");
    writeFileSync(path, bytes);
    const [ours, python] = await sideBySide(
      15,
      timed(() => execFileSync(hostcheckPath, [path])),
      timed(() => execFileSync(pythonPath, [join(root, "e2e/bench/plain_checker.py"), path])),
    );
    const label = `${name}, as a whole process started by Node`;
    row(label, ms(ours), `${ms(python)}, Python with msgpack`, ratio(ours, python));
  }
}

export async function scale() {
  const { stdout } = await run(
    "go",
    [
      "test",
      "-p=1",
      "./internal/engine",
      "./checks/benchkit",
      "-run=^$",
      "-bench=Scale",
      "-benchtime=300ms",
      "-count=3",
    ],
    {
      cwd: root,
    },
  );
  const lines = [...stdout.matchAll(/^BenchmarkScale\/(\S+)\/x(1|10)\b\S*\s+\d+\s+([\d.]+) ns\/op.*?(\d+) B\/op/gm)];
  for (const name of new Set(lines.map((line) => line[1]))) {
    const of = (size, column) =>
      median(lines.filter((line) => line[1] === name && line[2] === size).map((line) => Number(line[column])));
    const growth = `${ratio(of("10", 3), of("1", 3))} the time, ${ratio(of("10", 4), of("1", 4))} the allocation`;
    row(
      `Ten times the ${name.replaceAll("_", " ")}`,
      ms(of("10", 3) / 1e6),
      `${ms(of("1", 3) / 1e6)}, the usual size`,
      growth,
    );
  }
}

/** The gzipped cost of each dependency is what it adds to a program that has those before it. */
const LAYERS = [
  ["Go's runtime, with syscall/js", "syscall/js", "js.Global()"],
  ["encoding/json and fmt", "encoding/json", "json.Unmarshal, json.Marshal"],
  [
    "jsonschema/v5, with regexp and math/big",
    "github.com/santhosh-tekuri/jsonschema/v5",
    "jsonschema.MustCompileString, (*jsonschema.Schema).Validate",
  ],
  ["msgpack/v5", "github.com/vmihailenco/msgpack/v5", "msgpack.NewEncoder"],
  ["templ's library", "github.com/a-h/templ/runtime", "runtime.GetBuffer, runtime.GeneratedTemplate"],
  ["image/jpeg", "image/jpeg", "jpeg.Encode"],
];

export async function size() {
  const folder = scratch();
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
  const total = statSync(join(root, "static/hostcheck.wasm.gz")).size;
  const lean = statSync(join(root, "static/hostcheck-lean.wasm.gz")).size;
  row("The lean engine, gzipped", megabytes(lean), `${megabytes(total)}, the whole engine`, ratio(lean, total));
  row(
    "The whole engine, gzipped",
    megabytes(total),
    "3.7 MB esbuild-wasm, 1.4 MB Astro's compiler",
    ratio(total, 3.7e6),
  );
  let before = 0;
  for (const [i, [name]] of LAYERS.entries()) {
    const layers = LAYERS.slice(0, i + 1);
    const imports = layers.map(([, path]) => `import "${path}"`).join("\n");
    writeFileSync(
      join(folder, "main.go"),
      `package main\n${imports}\nvar keep []any\nfunc main() { keep = []any{${layers.map((layer) => layer[2])}}; println(keep[0]) }\n`,
    );
    execFileSync(
      "go",
      ["run", "./internal/build/wasmbuild", "-package", join(folder, "main.go"), "-o", join(folder, "layer.wasm")],
      { cwd: root },
    );
    const weight = gzipSync(readFileSync(join(folder, "layer.wasm")), { level: 9 }).length;
    row(`of which ${name}`, megabytes(weight - before), "", "");
    before = weight;
  }
  row("of which hostcheck, and the rest of the standard library that it uses", megabytes(total - before), "", "");
}
