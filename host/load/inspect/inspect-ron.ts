import { decodeText } from "../../formats/decode-text.ts";
import { diagnoseFile } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import type { SceneSource } from "../../formats/gltf/scene.ts";
import { parseRon, repeatedField } from "../../formats/ron/parse-ron.ts";
import { printRonLines } from "../../formats/ron/print-ron.ts";
import { ronToJson } from "../../formats/ron/ron-to-json.ts";
import { RON_LIMITS } from "../../formats/ron/ron-value.ts";
import { SourceText } from "../../formats/source-text.ts";
import { megabytes } from "../../formats/wording.ts";
import type { Inspection } from "./inspection.ts";

/** The report is cut off here. `--json` gives all of it. */
const MOST_LINES = 10_000;

export function inspectRon({ file, bytes }: Pick<SceneSource, "file" | "bytes">): Inspection {
  if (bytes.length > RON_LIMITS.fileBytes) {
    const message = `the file is ${megabytes(bytes.length)}, and the limit for RON is ${megabytes(RON_LIMITS.fileBytes)}`;
    return { diagnostics: [diagnoseFile(file, { code: "file-too-large", message, hint: "split it" })] };
  }
  const text = decodeText(file, bytes);
  if (typeof text !== "string") return { diagnostics: [diagnoseFile(file, text)] };
  const [source, parsed] = [new SourceText(file, text), parseRon(text)];
  if ("fault" in parsed) return { diagnostics: [source.diagnoseAt(parsed.at, parsed.fault)] };
  const diagnostics = parsed.repeats
    .slice(0, MOST_FAULTS_PER_FILE)
    .map((field) => source.diagnoseAt(field, { ...repeatedField(field), severity: "warning" }));
  const lines: string[] = [];
  for (const line of printRonLines(parsed.value)) {
    if (lines.push(lines.length < MOST_LINES ? line : "// and more: --json gives all of it") > MOST_LINES) break;
  }
  return { diagnostics, report: { value: { value: ronToJson(parsed.value) }, lines } };
}
