import { realpathSync } from "node:fs";
import { join, posix, relative } from "node:path";
import type { ViteUserConfig } from "vitest/config";
import { parseCLI, startVitest, type TestModule } from "vitest/node";
import type { ModPlace } from "../load/sharing/locate-mod.ts";
import { packageFolder } from "../load/typings/project.ts";
import { cacheFolder } from "../runtime/cache-folder.ts";
import { distFile } from "../runtime/package-paths.ts";
import { libraryPlugin } from "./library-plugin.ts";
import { PlainPaths } from "./plain-paths.ts";

export interface TestResult {
  readonly mod: string;
  /** Within the mod. */
  readonly file: string;
  /** "" for a failure of the file itself. */
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  readonly errors: readonly string[];
}

const TEST_FILES = "**/*.{test,spec}.{ts,js,mts,mjs}";
const TIMEOUT_MS = 60_000;

/**
 * Runs vitest on the tests of these mods of one workshop, reading no configuration of theirs. It sets the process's exit
 * status. With `--watch` among `args`, it goes on after the first run has been answered.
 */
export async function runModTests(
  mods: readonly [ModPlace, ...ModPlace[]],
  args: readonly string[],
  output: NodeJS.WriteStream,
  isConfined = false,
): Promise<TestResult[]> {
  const { filter, options } = parseCLI(["vitest", ...args]);
  const plain = new PlainPaths();
  const byFolder = new Map(mods.map((mod) => [plain.of(realpathSync(mod.folder)), mod]));
  const [onlyFolder] = byFolder.size === 1 ? byFolder.keys() : [];
  const root = onlyFolder ?? plain.of(realpathSync(mods[0].root));
  const config = { ...configFor(root, byFolder, plain, isConfined), plugins: [libraryPlugin(mods, plain)] };
  const vitest = await startVitest(filter, { watch: false, ...options, config: false, root }, config, {
    stdout: output,
  });
  return vitest.state.getTestModules().flatMap((module) => resultsOf(module, byFolder));
}

function configFor(
  root: string,
  byFolder: ReadonlyMap<string, ModPlace>,
  plain: PlainPaths,
  isConfined: boolean,
): ViteUserConfig {
  const dist = plain.of(distFile(""));
  const zod = plain.of(packageFolder("zod"));
  const vitest = plain.of(packageFolder("vitest"));
  return {
    cacheDir: join(cacheFolder(), "vitest"),
    envDir: false,
    css: { postcss: {} },
    // A mod's own tsconfig may extend a file that has not been generated yet.
    tsconfig: join(dist, "mod-test-tsconfig.json"),
    resolve: {
      preserveSymlinks: plain.hasLinks,
      alias: [
        { find: /^modyard\/(sdk|testing|peer)$/, replacement: join(dist, "$1.js") },
        { find: /^zod\/mini$/, replacement: join(zod, "mini", "index.js") },
        // vitest finds itself by its real path, which it cuts short at a "#" or a "?".
        ...(vitest === packageFolder("vitest")
          ? []
          : [{ find: /^vitest$/, replacement: join(vitest, "dist", "index.js") }]),
      ],
    },
    test: {
      include: [...byFolder.keys()].map((folder) => posix.join(asPattern(relative(root, folder)), TEST_FILES)),
      setupFiles: [...(isConfined ? [join(dist, "inner-loopback.js")] : []), join(dist, "mod-test-setup.js")],
      provide: { modyardMods: Object.fromEntries(byFolder) },
      server: { deps: { external: [new RegExp(`${asRegExp(dist)}/(?!mod-test-setup)`)] } },
      // The cache would be written to a node_modules folder in the mod.
      fsModuleCache: false,
      testTimeout: TIMEOUT_MS,
      hookTimeout: TIMEOUT_MS,
    },
  };
}

function resultsOf(module: TestModule, byFolder: ReadonlyMap<string, ModPlace>): TestResult[] {
  const holds = (folder: string) => module.moduleId.startsWith(`${slashed(folder)}/`);
  const [folder = "", mod] = [...byFolder].find(([each]) => holds(each)) ?? [];
  const place = { mod: mod?.id ?? "", file: module.moduleId.slice(folder.length + 1) };
  const messagesOf = (errors: readonly { message: string }[] = []) => errors.map(({ message }) => message);
  const errors = messagesOf([module, ...module.children.allSuites()].flatMap((suite) => suite.errors()));
  const tests = [...module.children.allTests()].map((test): TestResult => {
    const result = test.result();
    const status = result.state === "pending" ? "skipped" : result.state;
    return { ...place, name: test.fullName, status, errors: messagesOf(result.errors) };
  });
  return errors.length > 0 ? [{ ...place, name: "", status: "failed", errors }, ...tests] : tests;
}

function slashed(path: string): string {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}

function asPattern(folder: string): string {
  return slashed(folder).replace(/[()[\]{}|]/g, "\\$&");
}

function asRegExp(folder: string): string {
  return slashed(folder).replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
