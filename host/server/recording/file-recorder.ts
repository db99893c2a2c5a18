import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Mod } from "../../content/content.ts";
import { sha256 } from "../../content/sha256.ts";
import { removePath } from "../../runtime/remove-path.ts";
import { withoutZod } from "../../sandbox/bundle/link-zod.ts";
import type { SimulationEvent, Start } from "../../simulation/link.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import type { Incident } from "../runner/watchdog.ts";
import { blockOf, FILE_HEADER, type RecordingEntry, RecordingError, writeEntry } from "./recording-file.ts";
import { currentRelease } from "./release.ts";

type Traced = Exclude<RecordingEntry, { kind: "crash" }>;

/** Stands in for the trace until it comes back. */
const EMPTY = new Uint8Array();

/** Records every input of the simulation. An entry is written once its trace has come back. */
export class FileRecorder {
  readonly #file: string;
  readonly #onError: (message: string) => void;
  readonly #block = new ByteWriter();
  readonly #release = currentRelease();
  #fd: number | undefined;
  #begun = false;
  #running: Traced | undefined;

  /** Throws a `RecordingError` rather than overwrite a file. */
  constructor(file: string, onError: (message: string) => void) {
    this.#file = file;
    this.#onError = onError;
    try {
      this.#fd = openSync(file, "wx");
      writeFileSync(this.#fd, FILE_HEADER);
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      const why = code === "EEXIST" ? "exists already, and is left as it is" : `cannot be written (${message})`;
      this.close();
      throw new RecordingError(`${file} ${why}. Give --record another file.`, { cause });
    }
  }

  /** Until this is called, `close` deletes the file. */
  begin(): void {
    this.#begun = true;
  }

  start({ content, records, ...start }: Start): void {
    const mods = content.mods.map((mod) => ({
      id: mod.id,
      settings: mod.settings,
      actions: mod.actions,
      commands: mod.commands,
      fingerprint: fingerprintOf(mod),
    }));
    const recorded = { ...start, mods, map: content.map.name, release: this.#release };
    this.#running = { kind: "start", start: recorded, records, trace: EMPTY };
  }

  step(bytes: Uint8Array): void {
    this.#running = { kind: "step", step: bytes.slice(), trace: EMPTY };
  }

  /** A request that changes nothing has no trace, and so is not written. */
  request(name: string, args: unknown[]): void {
    this.#running = { kind: "request", request: { name, args }, trace: EMPTY };
  }

  event(event: SimulationEvent): void {
    if (event.type === "checkpoint") this.#flush();
    if (event.type !== "trace" || !this.#running) return;
    writeEntry(this.#block, { ...this.#running, trace: event.trace });
    this.#running = undefined;
  }

  crash({ mod, what }: Incident): void {
    const step = this.#running?.kind === "step" ? this.#running.step : new Uint8Array();
    writeEntry(this.#block, { kind: "crash", crash: { mod: mod ?? null, what }, step });
    this.#running = undefined;
    this.#flush();
  }

  close(): void {
    this.#flush();
    if (this.#fd === undefined) return;
    closeSync(this.#fd);
    this.#fd = undefined;
    if (!this.#begun) removePath(this.#file);
  }

  #flush(): void {
    const entries = this.#block.subarray();
    this.#block.length = 0;
    if (this.#fd === undefined || entries.length === 0) return;
    try {
      writeFileSync(this.#fd, blockOf(entries));
    } catch (error) {
      this.#onError(`The recording in ${this.#file} ends here, and the session goes on: ${(error as Error).message}`);
      this.close();
    }
  }
}

/** Changes with any of the mod's files that a session uses. It leaves out zod's code, which comes with the release. */
export function fingerprintOf({ hash, script, hostDataHash }: Mod): string {
  return sha256(hash + withoutZod(script?.code ?? "") + (hostDataHash ?? "")).slice(0, 32);
}
