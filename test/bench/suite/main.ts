// `npm run bench`. docs/performance.md has the method.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { atMost, ratio } from "./lines.ts";
import { showMarkdown, showRow } from "./report.ts";
import { ROWS } from "./rows.ts";
import { runTrial } from "./run-trial.ts";

const FOLDER = join(import.meta.dirname, "..");
const DEFAULT_ROWS = [...Object.keys(ROWS), "linear"];
/** Each script in test/bench is a further row, which takes flags and prints figures of its own. */
const FURTHER_ROWS = readdirSync(FOLDER).flatMap((file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? []);

const command = new Command("npm run bench --")
  .description("Measures Modyard and its peers on the same work.")
  .argument("[rows...]", `${DEFAULT_ROWS.join(", ")}; all of them unless some are named`)
  .option("--quick", "a fifth of the samples")
  .option("--scale <factor>", "multiplies every count", readScale, 1)
  .option("--no-peers", "measures only Modyard")
  .option("--json", "prints the report as JSON")
  .option("--markdown", "prints it as a table for the docs")
  .option("--from <file>", "prints a report that --json wrote, and measures nothing")
  .option("--profile <folder>", "writes CPU profiles of each row there, and lists the hottest functions")
  .addHelpText("after", `\nFurther rows, which run singly: ${FURTHER_ROWS.join(", ")}`);

const [first, ...rest] = process.argv.slice(2);
if (FURTHER_ROWS.includes(first)) {
  const args = ["--no-node-snapshot", join(FOLDER, `${first}.ts`), ...rest];
  process.exitCode = spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1;
} else {
  const options = command.parse().opts();
  const unknown = command.args.find((name) => !DEFAULT_ROWS.includes(name));
  if (unknown) {
    const known = `${DEFAULT_ROWS.join(", ")}; or first and alone, one of ${FURTHER_ROWS.join(", ")}`;
    command.error(`There is no row "${unknown}" to run here. Name any of ${known}.`);
  }
  const print = (row) => options.json || options.markdown || console.log(showRow(row));
  const report = options.from ? readReport(options.from, print) : await measureRows(command.args, options, print);
  if (options.json) console.log(JSON.stringify(report, null, 2));
  else console.log(options.markdown ? showMarkdown(report) : `Measured with ${report.machine}.`);
  if (report.rows.some(({ lines }) => lines.some(({ failed }) => failed))) process.exitCode = 1;
}

async function measureRows(asked: string[], { quick, scale, peers, profile }, print) {
  if (process.platform !== "linux")
    command.error("The benchmark reads CPU time and memory from /proc. Run it on Linux.");
  if (profile) mkdirSync(profile, { recursive: true });
  const [load] = loadavg();
  const trials = [];
  async function trial(module: string, options: object) {
    const key = JSON.stringify([module, options]);
    const known = trials.find((each) => JSON.stringify([each.module, each.options]) === key);
    if (!known) trials.push({ module, options, result: await runTrial(module, options) });
    return (known ?? trials.at(-1)).result;
  }
  const runAt = (factor: number) => ({
    n: (count) => Math.max(1, Math.round(count * scale * factor)),
    ...{ warm: quick ? 120 : 300, ticks: quick ? 120 : 600, trial },
    peer: (name, options) => (peers ? trial(`peers/${name}`, options) : { skipped: true }),
  });
  function ours(name: string, factor: number) {
    const [module, options] = ROWS[name].ours(runAt(factor));
    return trial(module, { ...options, profile: profile && factor === 1 ? resolve(profile, name) : undefined });
  }

  const rows = [];
  const add = (row) => rows.push(row) && print(row);
  const named = Object.keys(ROWS).filter((name) => asked.includes(name));
  const chosen = named.length > 0 ? named : Object.keys(ROWS);
  for (const name of asked.length > 0 ? named : chosen) {
    const run = runAt(1);
    const title = ROWS[name].title((count) => run.n(count).toLocaleString("en"));
    add({ name, title, lines: await ROWS[name].lines(await ours(name, 1), run) });
  }
  if (asked.length === 0 || asked.includes("linear")) {
    const lines = [];
    for (const name of chosen.filter((each) => ROWS[each].cost)) {
      lines.push(atMost(10, ratio(name, await ours(name, 1), await ours(name, 0.1), ROWS[name].cost)));
    }
    add({ name: "linear", title: "Each row's cost ÷ its cost at a tenth of the size", lines });
  }
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model.trim()}`;
  const machine = `Node ${process.versions.node} on ${hardware}, at a load of ${load.toFixed(1)} before the run${quick ? ", and with `--quick`" : ""}`;
  return { version: 1, machine, rows, trials };
}

function readReport(file: string, print) {
  try {
    const report = JSON.parse(readFileSync(file, "utf8"));
    if (report.version !== 1) throw new Error("it is not a report of this version");
    report.rows.forEach(print);
    return report;
  } catch (error) {
    command.error(`${file} cannot be read: ${error.message}. Write it with: npm run -s bench -- --json > ${file}`);
  }
}

function readScale(text: string) {
  if (!(Number(text) > 0 && Number(text) <= 10)) throw new InvalidArgumentError("Give a number over 0, up to 10.");
  return Number(text);
}
