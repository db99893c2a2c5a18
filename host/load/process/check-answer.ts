import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { chooseWorkshop, findMods } from "../../content/find-mods.ts";
import type { LoadRequest } from "../../content/loading/request.ts";
import { mapPath } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import type { Validation } from "../sharing/validate-mods.ts";
import type { Typings } from "../typings/read-typings.ts";
import type { JobName } from "./loader-protocol.ts";

/** The parts of an answer that name a place for the supervisor to write to. */
interface Places {
  readonly file?: string;
  readonly typings?: readonly Typings[];
  /** An archive is named after its mod's version. */
  readonly versions?: Validation["versions"];
}

/** Checks the paths in an answer that the supervisor will write to, since a mod may have taken the loader over. */
export function checkAnswer(job: JobName, request: unknown, answer: unknown): Diagnostic[] {
  const { file, typings = [], versions = new Map() } = (answer ?? {}) as Places;
  if (job === "validate")
    return [...versions.values()].flatMap(({ after }) =>
      after === null || /^[\w.+-]+$/.test(after) ? [] : badPlace(after),
    );
  if (job !== "typings" && job !== "previewMap" && job !== "placeProps") return [];
  const { folders } = findMods(chooseWorkshop((request as LoadRequest).workshop));
  return [
    ...[...typings].flatMap(({ id, folder }) => (folders.get(id) === folder ? [] : badPlace(folder))),
    ...(file === undefined ? [] : checkMapFile(file, [...folders.values()])),
  ];
}

function checkMapFile(file: string, mods: readonly string[]): Diagnostic[] {
  const path = resolve(file);
  const mod = dirname(dirname(path));
  if (!mods.includes(mod) || resolve(mod, mapPath(basename(path, ".json"))) !== path) return [badPlace(file)];
  const nearest = [path, dirname(path)].find((each) => existsSync(each)) ?? mod;
  if (isInFolder(realpathSync(mod), realpathSync(nearest))) return [];
  const message = "a link on the way to this map leads outside the mod";
  return [diagnoseFile(file, { code: "outside-mod", message, hint: "put what it leads to in its place" })];
}

function badPlace(path: string): Diagnostic {
  return diagnoseFile(path, {
    code: "loader-crash",
    message: "the loader named this as a place to write to, and it is not one",
    hint: "try again; if it goes on, a mod may have broken out of its isolate, so remove those that you do not trust",
  });
}
