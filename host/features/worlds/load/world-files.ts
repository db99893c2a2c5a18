import { CONTENT_LIMITS } from "../../../content/content-limits.ts";
import { FolderFiles } from "../../../content/folder-files.ts";
import type { ModFiles } from "../../../content/loading/mod-files.ts";
import { isImagePath } from "../../../content/manifest/file-fields.ts";
import type { ModFolder } from "../../../content/mod-folder.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../../formats/diagnostic.ts";
import { FaultLog, MOST_FAULTS_PER_FILE } from "../../../formats/fault-log.ts";
import { SourceText } from "../../../formats/source-text.ts";
import { quote } from "../../../formats/wording.ts";

/** The files of a world that is being loaded: each that is read goes into its mod's listing. */
export class SourceFiles extends FolderFiles {
  /** Each path that was read, in order. */
  readonly opened: string[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly marksReferences = true;
  readonly #files: ModFiles;
  readonly #images = new Map<string, string | undefined>();

  constructor(files: ModFiles) {
    super(files.mod.folder);
    this.#files = files;
  }

  override async read(path: string): Promise<Uint8Array | Fault> {
    this.#files.reading(path);
    this.opened.push(path);
    return this.#files.addSource(path);
  }

  /** Adds an image to the files that peers get, and returns its hash. Undefined, with a warning, if that fails. */
  hashOfImage(path: string): string | undefined {
    if (this.#images.has(path)) return this.#images.get(path);
    const file = isImagePath(path)
      ? this.#files.add(path, ".")
      : { code: "wrong-file-type", message: "browsers cannot show it", hint: "export it as PNG, and use that" };
    if ("code" in file) {
      const message = `the image ${quote(path)} is not drawn: ${file.message}`;
      this.warnings.push(diagnoseFile(this.shown(path), { ...file, severity: "warning", message }));
    }
    this.#images.set(path, "code" in file ? undefined : file.hash);
    return this.#images.get(path);
  }
}

/** Enough of a level to place a fault in it. */
interface LevelPlace {
  readonly path: string;
  readonly ground: { readonly id: string; readonly name: string };
}

/** A world's faults, each once: many levels may share the tileset that has one. */
export class WorldFaults {
  readonly #log = new FaultLog();
  readonly diagnostics = this.#log.diagnostics;
  readonly #folder: ModFolder;
  readonly #seen = new Set<string>();
  #source: SourceText | undefined;

  constructor(folder: ModFolder) {
    this.#folder = folder;
  }

  /** Returns undefined, so that a reader can `return faults.add(...)`. */
  add(...diagnostics: readonly Diagnostic[]): undefined {
    for (const diagnostic of diagnostics) {
      const { file, line, column, message } = diagnostic;
      const key = `${file} ${line} ${column} ${message}`;
      if (this.#isFull(diagnostic) || this.#seen.has(key)) continue;
      this.#seen.add(key);
      this.#log.add(diagnostic, () => diagnostic);
    }
  }

  inLevel({ path, ground: { id, name } }: LevelPlace, fault: Fault): undefined {
    const message = `the level ${quote(name)}: ${fault.message}`;
    const key = fault.code === "not-orthogonal" ? "\\borientation\\b" : `"iid"\\s*:\\s*"${escaped(id)}"`;
    return this.#place(path, key, { ...fault, message });
  }

  inObject({ path, ground }: LevelPlace, { id, kind }: { id: string; kind: string }, fault: Fault): undefined {
    const message = `the ${quote(kind)} ${quote(id)} of the level ${quote(ground.name)}: ${fault.message}`;
    const key = escaped(id);
    // Tiled numbers its layers and tiles too, so an object's id counts only among its objects.
    const ldtk = `"iid"\\s*:\\s*"${key}"`;
    const tiled = `<object\\s[^>]*\\bid="${key}"|"id"\\s*:\\s*${key}\\s*,(?=[^{}]*?"(?:rotation|template|gid|properties)")`;
    return this.#place(path, `${ldtk}|${tiled}`, { ...fault, message });
  }

  /** Reports a fault where `pattern` matches in the file, since the readers keep no positions for valid data. */
  #place(path: string, pattern: string, fault: Fault): undefined {
    const file = this.#folder.shown(path);
    if (this.#isFull(fault)) return;
    if (this.#source?.file !== file) {
      const contents = this.#folder.readText(path, CONTENT_LIMITS.fileBytes);
      this.#source = new SourceText(file, "code" in contents ? "" : contents.text);
    }
    const match = new RegExp(pattern).exec(this.#source.text);
    if (!match) return this.add(diagnoseFile(file, fault));
    return this.add(this.#source.diagnoseAt({ start: match.index, end: match.index + match[0].length }, fault));
  }

  #isFull({ severity = "error" }: Fault): boolean {
    return this.#log.counts[severity] > MOST_FAULTS_PER_FILE;
  }
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
