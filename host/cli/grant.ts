import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { CONTENT_LIMITS } from "../content/content-limits.ts";
import { chooseWorkshop } from "../content/find-mods.ts";
import { shownPath } from "../content/shown-path.ts";
import { type Ask, describeAsk } from "../features/grants/ask.ts";
import { type Diagnostic, diagnoseFile } from "../formats/diagnostic.ts";
import { ContentError } from "../load/content-error.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { bundledWorkshop } from "../runtime/package-paths.ts";
import { type JsonFlag, parseModIds, type SessionFlags, withConfigFlags, withJsonFlag } from "./flags.ts";
import { report } from "./report.ts";

const LIMIT = { bytes: CONTENT_LIMITS.tomlBytes, hint: "remove what is no longer needed from it" };

export type AsksByMod = Readonly<Record<string, readonly Ask[]>>;

export function addGrantCommand(program: Command): void {
  withJsonFlag(withConfigFlags(program.command("grant")))
    .description("give mods the authority that they ask for, by adding it to server.toml")
    .argument("<mod...>", "their ids, as in author:mod", parseModIds)
    .action((ids: string[], flags: SessionFlags & JsonFlag) =>
      report(grant(ids, flags), flags, ({ file, granted }) =>
        ids.flatMap(
          (id) =>
            granted[id]?.map((ask) => `Granted in ${file}: ${id} has ${describeAsk(ask)}`) ??
            `${id} asks for nothing that ${file} does not grant.`,
        ),
      ),
    );
}

/** What mods ask for and are not granted. Empty if server.toml has errors, which other commands report. */
export async function readAsks({ workshop, config }: SessionFlags, only?: readonly string[]): Promise<AsksByMod> {
  const answer = await runLoader("asks", { workshop, config, only });
  return "asks" in answer ? answer.asks : {};
}

export function describeAsks(asks: AsksByMod): string[] {
  return Object.entries(asks).flatMap(([id, each]) => [
    ...each.map((ask) => `${id} asks for ${describeAsk(ask)}`),
    `  If you trust it, run: modyard grant ${id}`,
  ]);
}

async function grant(
  ids: readonly string[],
  { workshop, config }: SessionFlags,
): Promise<{ file: string; granted: AsksByMod; diagnostics: Diagnostic[] }> {
  const [{ readStoredText, writeStoredText }, { addGrants }] = await Promise.all([
    import("../content/stored-text.ts"),
    import("../features/grants/add-grants.ts"),
  ]);
  const path = config === undefined ? join(chooseWorkshop(workshop), "server.toml") : resolve(config);
  const file = shownPath(path);
  if (
    workshop === undefined &&
    config === undefined &&
    realpathSync(chooseWorkshop(workshop)) === realpathSync(bundledWorkshop)
  ) {
    const message = "this workshop is the one that comes with Modyard, which is changed only when you name it";
    const hint = "give --workshop a folder of your own, or --config a file";
    throw new ContentError([diagnoseFile(file, { code: "bundled-workshop", message, hint })]);
  }
  const stored = readStoredText(path, LIMIT);
  if ("code" in stored) throw new ContentError([diagnoseFile(file, stored)]);
  const answer = await runLoader("asks", { workshop, config, only: ids });
  if (!("asks" in answer)) throw new ContentError(answer.diagnostics);
  // Only the mods that the user named, whatever the loader answers.
  const asks = new Map(Object.entries(answer.asks).filter(([id]) => ids.includes(id)));
  const written = asks.size > 0 ? writeStoredText(path, addGrants(stored.text, asks), stored.revision, LIMIT) : stored;
  if ("code" in written) throw new ContentError([diagnoseFile(file, written)]);
  return { file, granted: Object.fromEntries(asks), diagnostics: [] };
}
