import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { needsOfJob } from "../load/process/job-needs.ts";
import { programsOf } from "../load/process/loader-launch.ts";
import type { ModPlace } from "../load/sharing/locate-mod.ts";
import { CHANNEL_FD, CHANNEL_STDIO, Channel } from "../runtime/channel.ts";
import { firstStageFor } from "../runtime/confine/call-list.ts";
import type { Layers } from "../runtime/confine/layers.ts";
import { dependenciesOf, filesOfIsolatedVm, PRODUCT_FILES } from "../runtime/confine/package-files.ts";
import { type Launch, spawnConfined } from "../runtime/confine/spawn-confined.ts";
import { bundledWorkshop, distFile, packageRoot } from "../runtime/package-paths.ts";
import { tryRemovePath } from "../runtime/remove-path.ts";
import { type Runtime, resolveRuntime } from "../runtime/resolve-runtime.ts";
import type { TestResult } from "./run-mod-tests.ts";

export type TestsAnswer = { readonly tests: TestResult[] } | { readonly name: string; readonly message: string };

const INHERITED = /^(CI|TZ|LANG|LC_ALL|TERM|(NO|FORCE)_COLOR|ESBUILD_BINARY_PATH|LD_LIBRARY_PATH)$/;
const STOPPING = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** `runModTests` for an untrusted mod. Resolves once the tests' processes and their files are gone. */
export async function runConfinedTests(
  mod: ModPlace,
  args: readonly string[],
  output: NodeJS.WriteStream,
  layers: Layers,
): Promise<TestResult[]> {
  const runtime = await resolveRuntime();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "modyard-tests-")));
  try {
    const launch = testsLaunch(runtime, mod, scratch, layers);
    const env = { ...(output.isTTY && output.hasColors() && { FORCE_COLOR: "1" }), ...launch.env };
    const program = [distFile("confined-tests.js"), `${process.pid}`, JSON.stringify(mod), ...args];
    const child = spawnConfined({ ...launch, env }, program, ["pipe", "pipe", CHANNEL_STDIO]);
    child.stdout?.pipe(output, { end: false });
    child.stderr?.pipe(process.stderr, { end: false });
    let answer = { tests: [] } as TestsAnswer;
    new Channel<TestsAnswer, never>(child.stdio[CHANNEL_FD] as Duplex, {
      value(given) {
        answer = given;
      },
    });
    const stop = (signal: NodeJS.Signals): void => {
      process.exitCode = 128 + constants.signals[signal];
      child.kill("SIGKILL");
    };
    for (const signal of STOPPING) process.on(signal, stop);
    const [status] = await once(child, "close");
    process.exitCode ??= status ?? 1;
    if ("tests" in answer) return answer.tests;
    throw Object.assign(new Error(answer.message), { name: answer.name });
  } finally {
    tryRemovePath(scratch, { maxRetries: 3 });
  }
}

/** The tests may do what a host does, except use the network. `scratch` replaces every folder that a host writes to. */
export function testsLaunch({ node, isolatedVm }: Runtime, mod: ModPlace, scratch: string, layers: Layers): Launch {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const { read, list, tools } = needsOfJob("check", { workshop: mod.root });
  const packages = dependenciesOf(packageRoot);
  return {
    node,
    flags: [],
    env: { ...Object.fromEntries(inherited), HOME: scratch, TMPDIR: scratch, MODYARD_ISOLATED_VM: isolatedVm },
    confinement: {
      ...layers,
      read: [...PRODUCT_FILES, bundledWorkshop, ...packages, ...filesOfIsolatedVm(isolatedVm), ...read],
      list,
      write: [scratch],
      run: [firstStageFor(layers.arch), ...tools.flatMap((tool) => programsOf(tool, packages))],
      supervises: true,
    },
  };
}
