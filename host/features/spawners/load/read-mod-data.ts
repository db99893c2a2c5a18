import { createHash } from "node:crypto";
import type { InstalledMod, LoadMonitor } from "../../../content/workshop.ts";
import { diagnoseFile, type Fault } from "../../../formats/diagnostic.ts";
import { FaultLog } from "../../../formats/fault-log.ts";
import { parseRon, repeatedField } from "../../../formats/ron/parse-ron.ts";
import { printRon } from "../../../formats/ron/print-ron.ts";
import type { RonValue } from "../../../formats/ron/ron-value.ts";
import { type Extent, SourceText } from "../../../formats/source-text.ts";
import { megabytes } from "../../../formats/wording.ts";
import { DATA_LIMITS } from "./data-limits.ts";
import { type DataPath, findDataFiles } from "./find-data-files.ts";

/** One mod's spawn data, parsed. What it means depends on the other mods, and is left to `linkData`. */
export interface ModData {
  /** In the order of their files. */
  readonly entries: readonly WrittenEntry[];
  readonly bytes: number;
  /** A hash of the entries' values, so comments and layout do not count. */
  readonly hash: string;
}

interface WrittenEntry extends Omit<DataPath, "path"> {
  readonly source: SourceText;
  readonly value: RonValue;
}

/** Reads a mod's spawn data, or returns undefined if it has none. Faults go to `mod.diagnostics`. */
export function readModData({ id, folder, diagnostics }: InstalledMod, monitor: LoadMonitor): ModData | undefined {
  const log = new FaultLog("the mod's data has");
  const report = (path: string, fault: Fault) => log.add(fault, () => diagnoseFile(folder.shown(path), fault));
  const entries: WrittenEntry[] = [];
  let bytes = 0;
  for (const { path, kind, pass } of findDataFiles(folder, report)) {
    monitor.nowReading({ mod: id, file: folder.shown(path) });
    const contents = folder.readText(path, DATA_LIMITS.bytesPerMod);
    if ("code" in contents) {
      report(path, contents);
      continue;
    }
    bytes += contents.size;
    if (bytes <= DATA_LIMITS.bytesPerMod) {
      const source = new SourceText(folder.shown(path), contents.text);
      for (const value of valuesIn(source, log)) entries.push({ kind, pass, source, value });
    }
    if (bytes <= DATA_LIMITS.bytesPerMod && entries.length <= DATA_LIMITS.entriesPerMod) continue;
    const limit = `${DATA_LIMITS.entriesPerMod} entries or ${megabytes(DATA_LIMITS.bytesPerMod)}`;
    const message = `with this file the mod's spawn data passes the limit of ${limit}`;
    report(path, { code: "mod-too-large", message, hint: "split it into several mods" });
    entries.length = 0;
    break;
  }
  if (bytes > 0) monitor.nowReading(null);
  diagnostics.push(...log.diagnostics);
  if (entries.length === 0) return undefined;
  const hash = createHash("sha256");
  for (const { kind, pass, value } of entries) hash.update(`${kind} ${pass} ${printRon(value)}\n`);
  return { entries, bytes, hash: hash.digest("hex") };
}

function valuesIn(source: SourceText, log: FaultLog): readonly RonValue[] {
  const parsed = parseRon(source.text);
  const report = (at: Extent, fault: Fault) => log.add(fault, () => source.diagnoseAt(at, fault));
  if ("fault" in parsed) return report(parsed.at, parsed.fault) ?? [];
  for (const field of parsed.repeats) report(field, repeatedField(field));
  return parsed.value.kind === "list" ? parsed.value.items : [parsed.value];
}
