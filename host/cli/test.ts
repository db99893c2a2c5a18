import type { Command } from "commander";
import { ContentError } from "../load/content-error.ts";
import type { ModPlace } from "../load/sharing/locate-mod.ts";
import { describeLayers, findLayers } from "../runtime/confine/layers.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { AT_FAULT, failWith, printJson } from "./output.ts";

export function addTestCommand(program: Command): void {
  withJsonFlag(withWorkshopFlag(program.command("test")))
    .description("run a mod's own *.test.ts files with vitest; only those of an installed mod are confined, on Linux")
    .usage("[options] [mod] [-- vitest's arguments]")
    .argument("[mod]", "its id or its folder (default: the mod that you are in, else all but the installed ones)")
    .allowExcessArguments()
    .action((_, flags: WorkshopFlags & JsonFlag, command: Command) => {
      // Commander joins the arguments before and after "--" into one list.
      const dashes = process.argv.indexOf("--");
      const passed = dashes < 0 ? [] : process.argv.slice(dashes + 1);
      const [mod, spare] = command.args.slice(0, command.args.length - passed.length);
      if (spare !== undefined) command.error("error: name one mod, and put vitest's arguments after --");
      return test(mod, passed, flags).catch((error: unknown) => {
        if (error instanceof ContentError) return failWith(error.diagnostics, flags);
        if (error instanceof Error && error.name === "CACError") command.error(`error: for vitest: ${error.message}`);
        throw error;
      });
    });
}

async function test(mod: string | undefined, args: readonly string[], flags: WorkshopFlags & JsonFlag): Promise<void> {
  const [first, ...others] = await chooseMods(mod, flags);
  const tests = first ? await run([first, ...others], args, flags.json ? process.stderr : process.stdout) : [];
  const wasInterrupted = Number(process.exitCode) > 128;
  if (tests.length === 0 && !wasInterrupted && !args.includes("--passWithNoTests")) {
    console.error("No test ran. A mod's tests are the *.test.ts files in its folder: see docs/testing.md.");
    process.exitCode = AT_FAULT;
  }
  if (!flags.json) return;
  const count = (wanted: string) => tests.filter(({ status }) => status === wanted).length;
  printJson({ passed: count("passed"), failed: count("failed"), skipped: count("skipped"), tests });
}

/** An installed mod is always alone among `mods`. */
async function run(mods: [ModPlace, ...ModPlace[]], args: readonly string[], output: NodeJS.WriteStream) {
  const { isInstalled } = await import("../load/sharing/receipt.ts");
  if (isInstalled(mods[0])) {
    const layers = findLayers();
    console.error(`${mods[0].id} was installed from an archive. ${describeLayers(layers)}`);
    if (layers) return (await import("../testing/confined-tests.ts")).runConfinedTests(mods[0], args, output, layers);
  }
  return (await import("../testing/run-mod-tests.ts")).runModTests(mods, args, output);
}

/** Unconfined tests can do all that the user can, so an installed mod's tests run only when the mod is named. */
async function chooseMods(mod: string | undefined, { workshop }: WorkshopFlags): Promise<readonly ModPlace[]> {
  const { locateMods } = await import("../load/sharing/locate-mod.ts");
  const { isInstalled } = await import("../load/sharing/receipt.ts");
  const { mods, isAll } = locateMods(mod, workshop);
  const installed = new Set(isAll ? mods.filter(isInstalled) : []);
  if (installed.size > 0) {
    const ids = [...installed].map(({ id }) => id).join(", ");
    console.error(`Left out, as they were installed from archives: ${ids}. Name one to run its tests.`);
  }
  return mods.filter((each) => !installed.has(each));
}
