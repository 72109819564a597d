// `make mutation`: tests the tests. Gremlins lists the mutants of contract/ and checks/. It can neither sample them nor
// run another package's tests, so this applies a seeded sample through `go test -overlay`, and prints the survivors.
//   node e2e/mutation/main.js [count] [seed]
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { root, run, scratch } from "../support.js";

const [count = 300, seed = "1"] = process.argv.slice(2);

/** What each of Gremlins' mutators makes of an operator. */
const MUTATORS = {
  ARITHMETIC_BASE: { "+": "-", "-": "+", "*": "/", "/": "*", "%": "*" },
  CONDITIONALS_BOUNDARY: { "<=": "<", ">=": ">", "<": "<=", ">": ">=" },
  CONDITIONALS_NEGATION: { "==": "!=", "!=": "==", "<=": ">", ">=": "<", "<": ">=", ">": "<=" },
  INCREMENT_DECREMENT: { "++": "--", "--": "++" },
  INVERT_LOGICAL: { "&&": "||", "||": "&&" },
};

async function listMutants(folder) {
  const output = join(scratch(), "mutants.json");
  const args = [
    "unleash",
    "--dry-run",
    "--invert-logical",
    "--invert-negatives=false",
    "--output",
    output,
    `./${folder}`,
  ];
  const { status, stderr } = await run(join(root, ".tools/gremlins"), args, { cwd: root });
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(readFileSync(output, "utf8")).files.flatMap(({ file_name, mutations }) =>
    mutations.map(({ type, line, column }) => ({ file: join(folder, file_name), type, line, column })),
  );
}

const CONTRACTS = { modelhost: "model-host", loongforge: "(loongforge|openpi)", benchkit: "benchkit" };

/** The `go test` arguments that are likely to catch a change to a file, the quickest first. */
function testsFor(file) {
  const [top, name] = file.split("/");
  const protocols = CONTRACTS[name] ? [name] : Object.keys(CONTRACTS);
  return [
    ...(top === "contract" ? [`./${dirname(file)}`] : []),
    ...protocols.map((protocol) => `./checks/${protocol}`),
    `./internal/engine -run 'Sound|Token|EveryFault/${CONTRACTS[name] ?? "model-host"}'`,
    ...(CONTRACTS[name] ? [] : ["./cmd/hostcheck"]),
    ...(/adopt|recognise|body/.test(file) ? ["./internal/intake", "./internal/har"] : []),
    ...(/drawing|facts|plans|chain|ndarray/.test(file) ? ["./web/views"] : []),
  ];
}

async function attempt({ file, type, line, column }, folder) {
  const lines = readFileSync(join(root, file), "latin1").split("\n"); // columns count bytes
  const [before, after] = [lines[line - 1].slice(0, column - 1), lines[line - 1].slice(column - 1)];
  const [from, to] = Object.entries(MUTATORS[type]).find(([operator]) => after.startsWith(operator));
  lines[line - 1] = before + to + after.slice(from.length);
  writeFileSync(join(folder, "mutant.go"), lines.join("\n"), "latin1");
  writeFileSync(
    join(folder, "overlay.json"),
    JSON.stringify({ Replace: { [join(root, file)]: join(folder, "mutant.go") } }),
  );
  for (const tests of testsFor(file)) {
    // A mutant may loop, or allocate without end.
    const command = `ulimit -v 8000000; go test -overlay ${folder}/overlay.json -vet=off -ldflags=-s -failfast -timeout 100s ${tests}`;
    const { status, stdout } = await run("bash", ["-c", command], { cwd: root });
    if (status !== 0) return stdout.includes("[build failed]") ? "invalid" : "killed";
  }
  console.log(`${file}:${line}:${column}: ${from} to ${to} survived: ${lines[line - 1].trim()}`);
  return "survived";
}

const sound = await run("go", ["test", "./contract/...", "./checks/..."], { cwd: root });
if (sound.status !== 0) throw new Error(`the tests fail with no mutant:\n${sound.stdout}`);

const rank = (m) => createHash("sha256").update(`${seed} ${m.file} ${m.line} ${m.column} ${m.type}`).digest("hex");
const mutants = [...(await listMutants("contract")), ...(await listMutants("checks"))];
const queue = mutants.map((mutant) => [rank(mutant), mutant]).sort(([a], [b]) => (a < b ? -1 : 1));
const tally = { killed: 0, survived: 0, invalid: 0 };
let started = 0;

async function work() {
  const folder = scratch();
  while (started < count && queue.length > 0) {
    started++;
    const outcome = await attempt(queue.shift()[1], folder);
    tally[outcome]++;
    if (outcome === "invalid") started--; // one that does not compile is no mutant
    if (process.stderr.isTTY || (tally.killed + tally.survived) % 25 === 0) console.error(tally);
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
console.log(`${tally.killed} of ${tally.killed + tally.survived} killed, sampled from ${mutants.length}`);
