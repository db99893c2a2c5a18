import type { Mod } from "../../content/content.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import { diagnoseRun } from "../runner/diagnose-run.ts";
import type { PageState } from "./dev-pages.ts";

const FAULTS_PER_MOD = 3;

/** The current problems and the mod to reset, for the page. `state` is a new object after each change. */
export class DevStatus {
  state: PageState = { diagnostics: [], resetTarget: null, staleInits: [] };
  #errors: readonly Diagnostic[] = [];
  #pendingEdits: readonly Diagnostic[] = [];
  #typeFaults: readonly Diagnostic[] = [];
  /** By mod, then by `keyOf`. */
  readonly #faults = new Map<string, Map<string, Diagnostic>>();
  /** By mod: the hash of the `init` that ran, and of the one that would run now. */
  readonly #initHashes = new Map<string, { ran: string; now: string }>();
  #resetTarget: string | null = null;

  noteLog({ mod, message, fault }: LogEntry, definition: Mod | undefined): void {
    if (!fault) return;
    const diagnostic = diagnoseRun("mod-fault", definition, message);
    const faults = this.#faults.get(mod) ?? new Map<string, Diagnostic>();
    const key = keyOf(diagnostic);
    // A mod is usually disabled because of its other faults, so this is added to the hint of the latest one.
    const latest = [...faults].at(-1);
    if (latest && message.startsWith(`${mod} is disabled: `))
      faults.set(latest[0], { ...latest[1], hint: `${latest[1].hint}. ${message}` });
    else if (faults.has(key) || faults.size >= FAULTS_PER_MOD) return;
    else this.#faults.set(mod, faults.set(key, diagnostic));
    this.#update();
  }

  forgetFaults(mods: readonly string[]): void {
    for (const mod of mods) this.#faults.delete(mod);
    this.#update();
  }

  setErrors(errors: readonly Diagnostic[], pendingEdits: readonly Diagnostic[]): void {
    this.#errors = errors;
    this.#pendingEdits = pendingEdits;
    this.#update();
  }

  setTypeFaults(faults: readonly Diagnostic[]): void {
    this.#typeFaults = faults;
    this.#update();
  }

  /** `init` is the hash of the running version's `init`. `ran` says that it has just run, or does not need to. */
  noteInit(mod: string, init: string, ran: boolean): void {
    this.#initHashes.set(mod, { ran: ran ? init : (this.#initHashes.get(mod)?.ran ?? init), now: init });
    this.#update();
  }

  setResetTarget(mod: string | null): void {
    this.#resetTarget = mod;
    this.#update();
  }

  #update(): void {
    const faults = [...this.#faults.values()].flatMap((places) => [...places.values()]);
    const staleInits = [...this.#initHashes].flatMap(([mod, { ran, now }]) => (ran === now || now === "" ? [] : [mod]));
    this.state = {
      diagnostics: [...this.#errors, ...this.#pendingEdits, ...faults, ...this.#typeFaults],
      staleInits,
      resetTarget: this.#resetTarget,
    };
  }
}

/**
 * Identifies a fault by its line, since a throw in `on_tick` may have a new message each time. Faults without a
 * position are all at the script's start, so their messages identify them, minus the numbers, which vary.
 */
function keyOf({ file, line, column, message }: Diagnostic): string {
  return line === 1 && column === 1 ? message.replace(/\d+/g, "") : `${file}:${line}`;
}
