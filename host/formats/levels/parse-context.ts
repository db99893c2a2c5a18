import { decodeText } from "../decode-text.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../diagnostic.ts";
import { FaultLog } from "../fault-log.ts";
import { quote } from "../wording.ts";
import type { LevelData, MapImage } from "./level-data.ts";
import type { LevelFiles } from "./level-files.ts";
import type { MapLevel, WorldData } from "./world-data.ts";

/** `value` is there exactly when no diagnostic is an error. */
export interface ReadResult<T> {
  readonly value?: T;
  readonly diagnostics: readonly Diagnostic[];
}

export interface TextFile {
  readonly path: string;
  /** What diagnostics call it. */
  readonly file: string;
  /** As `decodeText` gives it. */
  readonly text: string;
}

/** A world file in either format, once read. `readLevel` reports faults to the `ParseContext` that it is given. */
export interface ReadProject {
  readonly format: "ldtk" | "tiled";
  /** At least one. A lone Tiled map is a world of one level. */
  readonly worlds: readonly WorldData[];
  /** The images of the tilesets that the project itself defines, as LDtk's do. */
  readonly images?: readonly MapImage[];
  /** `level` is one of `worlds`. Each call makes new data, so that an unloaded level takes no memory. */
  readLevel(level: MapLevel, parsing: ParseContext): Promise<LevelData | undefined>;
}

/** Puts a fault at the place where a file is named. */
export type ReportFault = (fault: Fault) => void;

const EMPTY: Fault = {
  code: "truncated-file",
  message: "the file is empty",
  hint: "restore it from a copy, or save it from the editor again",
};

/** The context for opening a project or reading a level: access to files, and the faults found so far. */
export class ParseContext extends FaultLog {
  readonly files: LevelFiles;
  readonly signal: AbortSignal | undefined;
  readonly #images = new Map<string, Promise<Fault | undefined>>();

  constructor(files: LevelFiles, signal?: AbortSignal) {
    super();
    this.files = files;
    this.signal = signal;
  }

  /** Returns undefined, so that a reader can `return parsing.report(...)`. */
  report(...diagnostics: readonly Diagnostic[]): undefined {
    for (const diagnostic of diagnostics) this.add(diagnostic, () => diagnostic);
  }

  /** A file by its resolved path. If it cannot be read, `report` gets the error. An abort is thrown. */
  async text(path: string, report?: ReportFault): Promise<TextFile | undefined> {
    this.signal?.throwIfAborted();
    const bytes = await this.files.read(path, this.signal);
    this.signal?.throwIfAborted();
    const file = this.files.shown?.(path) ?? path;
    const decoded = "code" in bytes ? bytes : decodeText(file, bytes);
    const text = typeof decoded === "string" && !/\S/.test(decoded) ? EMPTY : decoded;
    if (typeof text === "string") return { path, file, text };
    if (report) report(text);
    else this.report(diagnoseFile(file, text));
    return undefined;
  }

  /** The `path` and `missing` of a `MapImage` that the file at `from` names. `report` gets the warning, once. */
  async image(written: string, from: string, report: ReportFault): Promise<{ path: string; missing: boolean }> {
    const path = this.files.resolve(written, from);
    const earlier = this.#images.get(path);
    const probed = earlier ?? this.files.probe?.(path, this.signal) ?? Promise.resolve(undefined);
    this.#images.set(path, probed);
    const fault = await probed;
    if (fault && !earlier) report(missingImage(written, fault));
    return { path, missing: fault !== undefined };
  }

  outcome<T>(value: T | undefined): ReadResult<T> {
    const { diagnostics } = this;
    return value === undefined || this.hasErrors ? { diagnostics } : { value, diagnostics };
  }
}

/** The warning for an image that could not be read. */
export function missingImage(name: string, { message, hint }: Pick<Fault, "message" | "hint">): Fault {
  const subject = message.includes(quote(name)) ? "an image" : `the image ${quote(name)}`;
  return { severity: "warning", code: "missing-image", message: `${subject} cannot be shown: ${message}`, hint };
}
