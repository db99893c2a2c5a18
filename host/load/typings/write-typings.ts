import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { GENERATED, TSCONFIG } from "../../content/names.ts";
import { shownPath } from "../../content/shown-path.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { replaceFile } from "../../runtime/cache-files.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { removePath } from "../../runtime/remove-path.ts";
import { ContentError } from "../content-error.ts";
import { runLoader } from "../process/run-loader.ts";
import { writeError } from "../sharing/errors.ts";
import type { ModPlace } from "../sharing/locate-mod.ts";
import { COMPILER_OPTIONS, packageFolder, SDK_TYPES } from "./project.ts";
import type { Typings } from "./read-typings.ts";

interface TypingsReport {
  readonly mods: readonly { readonly id: string; readonly file: string }[];
  readonly diagnostics: readonly Diagnostic[];
}

const DECLARATIONS = "types.d.ts";

/**
 * Makes each of these mods of one workshop a TypeScript project. All that depends on this machine goes into a folder
 * that git, packs and hashes ignore. Rejects with a `ContentError`.
 */
export async function writeTypings(
  mods: readonly Pick<ModPlace, "id" | "root">[],
  { onlyScripted = true } = {},
): Promise<TypingsReport> {
  if (!mods[0]) return { mods: [], diagnostics: [] };
  const outcome = await runLoader("typings", { workshop: mods[0].root, mods: mods.map(({ id }) => id), onlyScripted });
  if (!("typings" in outcome)) throw new ContentError(outcome.diagnostics);
  for (const typings of outcome.typings) {
    try {
      writeProject(typings);
    } catch (error) {
      throw writeError(join(typings.folder, GENERATED), error);
    }
  }
  return {
    mods: outcome.typings.map(({ id, folder }) => ({ id, file: shownPath(join(folder, GENERATED, DECLARATIONS)) })),
    diagnostics: outcome.diagnostics,
  };
}

function writeProject({ folder, declarations, apis, libraries }: Typings): void {
  const generated = join(folder, GENERATED);
  // An untrusted mod may bring a link of this name, which must not lead our writes elsewhere.
  if (lstatSync(generated, { throwIfNoEntry: false })?.isDirectory() === false) removePath(generated);
  mkdirSync(generated, { recursive: true });
  const paths = {
    ...Object.fromEntries([...libraries].map(([id, file]) => [id, [file]])),
    "modyard/sdk": [join(SDK_TYPES, "index.d.ts")],
    "modyard/testing": [distFile("types/host/testing/index.d.ts")],
    "zod/mini": [join(packageFolder("zod"), "mini", "index.d.ts")],
    vitest: [join(packageFolder("vitest"), "dist", "index.d.ts")],
  };
  const project = {
    compilerOptions: { ...COMPILER_OPTIONS, resolveJsonModule: true, skipLibCheck: true, paths },
    files: [DECLARATIONS],
    include: ["../**/*", ...apis.map((api) => relative(generated, api).replaceAll(sep, "/"))],
  };
  writeIfChanged(join(generated, ".gitignore"), "*\n");
  writeIfChanged(join(generated, DECLARATIONS), declarations);
  writeIfChanged(join(generated, TSCONFIG), `${JSON.stringify(project, null, 2)}\n`);
  const own = join(folder, TSCONFIG);
  if (!lstatSync(own, { throwIfNoEntry: false })) writeIfChanged(own, `{ "extends": "./${GENERATED}/${TSCONFIG}" }\n`);
}

/** Skips an unchanged file, so that editors do not reload it. */
function writeIfChanged(path: string, text: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size === Buffer.byteLength(text) && readFileSync(path, "utf8") === text) return;
  replaceFile(path, text);
}
