import { type Diagnostic, diagnoseFile, type Fault } from "../diagnostic.ts";
import { JsonDocument } from "../json-document.ts";
import type { ValuePath } from "../value-node.ts";
import { quote } from "../wording.ts";

const MOST_REPORTED = 20;

export const EXPORT_AGAIN = "export the model again as glTF 2.0";

/** Thrown to stop reading a scene. The reasons are in `Faults.diagnostics`. */
export class SceneRefused extends Error {}

/** Gathers a scene's diagnostics, each at the place in its JSON that is at fault. */
export class Faults {
  readonly diagnostics: Diagnostic[] = [];
  readonly file: string;
  #text: JsonDocument | null = null;
  #errors = 0;
  #warnings = 0;

  constructor(file: string) {
    this.file = file;
  }

  /** From now on, faults have a line and a column in this text. */
  locateIn(text: string): void {
    this.#text = new JsonDocument(this.file, text);
  }

  warn(code: string, at: ValuePath, message: string, hint: string): void {
    if (this.#warnings++ < MOST_REPORTED) this.#add("warning", code, at, message, hint);
  }

  /** `at` is a path, or an offset into the text. */
  error(code: string, at: ValuePath | number, message: string, hint: string): void {
    this.#add("error", code, at, message, hint);
    if (++this.#errors >= MOST_REPORTED) throw new SceneRefused();
  }

  /** Reports an error after which reading cannot go on. The caller throws the result. */
  fatal(code: string, at: ValuePath | number, message: string, hint: string): SceneRefused {
    this.error(code, at, message, hint);
    return new SceneRefused();
  }

  /** As `fatal`, for a fault that has its own place. */
  refuse(fault: Fault): SceneRefused {
    this.diagnostics.push(diagnoseFile(this.file, fault));
    return new SceneRefused();
  }

  /** Reports an error in the value at `at`. The message is the value's path followed by `problem`. */
  invalid(at: ValuePath, problem: string): SceneRefused {
    return this.fatal("invalid-scene", at, `${formatPath(at)} ${problem}`, EXPORT_AGAIN);
  }

  tooLarge(at: ValuePath, what: string, found: number, limit: number, hint: string): SceneRefused {
    const [has, most] = [found, limit].map((count) => Math.ceil(count).toLocaleString("en-US"));
    return this.fatal("scene-too-large", at, `the scene has ${has} ${what}; the limit is ${most}`, hint);
  }

  stopIfAny(): void {
    if (this.#errors > 0) throw new SceneRefused();
  }

  #add(severity: Diagnostic["severity"], code: string, at: ValuePath | number, message: string, hint: string): void {
    const fault = { severity, code, message, hint };
    this.diagnostics.push(this.#text?.diagnose(at, fault) ?? diagnoseFile(this.file, fault));
  }
}

/** `["nodes", 3, "mesh"]` as `nodes[3].mesh`. */
function formatPath(path: ValuePath): string {
  const steps = path.map((step) =>
    typeof step === "number" ? `[${step}]` : /^\w{1,60}$/.test(step) ? `.${step}` : `[${quote(step)}]`,
  );
  return steps.join("").replace(/^\./, "") || "the file";
}
