import { realpathSync } from "node:fs";
import type { Plugin } from "vitest/config";
import { isModId } from "../content/names.ts";
import { runLoader } from "../load/process/run-loader.ts";
import type { ModPlace } from "../load/sharing/locate-mod.ts";
import type { PlainPaths } from "./plain-paths.ts";

/** Lets a test import a library, or a file of its mod that does. The loader finds them, when the first is asked for. */
export function libraryPlugin(mods: readonly [ModPlace, ...ModPlace[]], plain: PlainPaths): Plugin {
  let libraries: Promise<ReadonlyMap<string, string>> | undefined;
  async function findLibraries(): Promise<ReadonlyMap<string, string>> {
    const request = { workshop: mods[0].root, mods: mods.map(({ id }) => id), onlyScripted: false };
    const outcome = await runLoader("typings", request);
    return new Map("typings" in outcome ? outcome.typings.flatMap((each) => [...each.libraries]) : []);
  }
  return {
    name: "modyard-libraries",
    enforce: "pre",
    async resolveId(id) {
      if (!isModId(id) || id.startsWith("node:")) return undefined;
      libraries ??= findLibraries();
      const file = (await libraries).get(id);
      return file && plain.of(realpathSync(file));
    },
  };
}
