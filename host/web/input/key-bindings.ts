import { isRecord } from "../../../sdk/checks.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import { readStored, writeStored } from "../ui/storage.ts";

const STORED = "modyard.keys";

/** Which key works each control. Two controls only ever swap keys, so none is left without one, in any game. */
export class KeyBindings {
  /** Only the controls that are not on their usual key. */
  readonly #keyByControl = new Map<string, string>();

  constructor() {
    const stored = tryParseJson(readStored(STORED) ?? "");
    for (const [control, key] of Object.entries(isRecord(stored) ? stored : {}))
      if (typeof key === "string") this.#swap(control, key);
  }

  keyOf(control: string): string {
    return this.#keyByControl.get(control) ?? control;
  }

  controlOf(key: string): string {
    return [...this.#keyByControl].find(([, bound]) => bound === key)?.[0] ?? key;
  }

  bind(control: string, key: string): void {
    this.#swap(control, key);
    writeStored(STORED, JSON.stringify(Object.fromEntries(this.#keyByControl)));
  }

  reset(): void {
    this.#keyByControl.clear();
    writeStored(STORED, null);
  }

  #swap(control: string, key: string): void {
    this.#keyByControl.set(this.controlOf(key), this.keyOf(control)).set(control, key);
    for (const [each, bound] of this.#keyByControl) if (each === bound) this.#keyByControl.delete(each);
  }
}
