import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { enclosingMod } from "../../content/enclosing-mod.ts";
import { chooseWorkshop, findMods } from "../../content/find-mods.ts";
import type { LoadRequest } from "../../content/loading/request.ts";
import { isInFolder } from "../../content/shown-path.ts";
import { attempt } from "../../runtime/attempt.ts";
import type { JobName } from "./loader-protocol.ts";

/** What a loader's job needs beyond Modyard itself. */
export interface JobNeeds {
  readonly read: readonly string[];
  /** Folders of which it sees only the names. */
  readonly list: readonly string[];
  readonly tools: readonly ("esbuild" | "tsc")[];
}

/** What a job must be allowed to read and run. This opens no file, so the supervisor may call it. */
export function needsOfJob(job: JobName, request: unknown): JobNeeds {
  if (job === "views") return { read: [], list: [], tools: [] };
  if (job === "inspect") return { read: readableFrom((request as { file: string }).file), list: [], tools: [] };
  if (job === "openPackages") return { read: [(request as { folder: string }).folder], list: [], tools: [] };
  const { workshop, config, overlay } = request as LoadRequest;
  const root = chooseWorkshop(workshop);
  const home = realPathOf(root);
  const folders = [...findMods(root).folders.values(), ...(overlay?.values() ?? [])];
  // The built-in mods, the overlay, and mods that a link leads to. Links inside a mod give no further access.
  const elsewhere = folders.filter((folder) => !isInFolder(home, realPathOf(folder)));
  const authors = entriesOf(root).filter((entry) => !entry.isFile());
  const links = [...authors, ...authors.flatMap(({ name }) => entriesOf(join(root, name)))]
    .filter((entry) => entry.isSymbolicLink())
    .map(({ parentPath, name }) => join(parentPath, name));
  const file = typeof config === "string" ? resolve(config) : join(root, "server.toml");
  return {
    read: [root, ...elsewhere, ...(isFile(file) && !isInFolder(home, realPathOf(file)) ? [file] : [])],
    list: links,
    tools: job === "check" || job === "types" ? ["esbuild", "tsc"] : ["esbuild"],
  };
}

/**
 * A text that changes when a running loader could no longer do the job. A loader's permissions are tied to the inodes
 * that existed when it started, and an editor that saves by renaming makes a new one.
 */
export function identityOf({ read, list, tools }: JobNeeds): string {
  const identities = [...read, ...list].map((path) => {
    const stats = existsSync(path) ? statSync(path, { bigint: true, throwIfNoEntry: false }) : undefined;
    return `${stats?.dev}:${stats?.ino}`;
  });
  return [...identities, ...tools].join();
}

/** The folders that a file can refer to: its mod's. Outside a mod, a model's own folder, or any for a level file. */
function readableFrom(file: string): string[] {
  if (!isFile(file)) return [];
  const folder = dirname(realPathOf(file));
  return [enclosingMod(folder) ?? (/\.(ldtkl?|tm[xj]|world|json|xml)$/i.test(file) ? "/" : folder)];
}

function entriesOf(folder: string) {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter(({ name }) => !name.startsWith("."));
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

function realPathOf(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}
