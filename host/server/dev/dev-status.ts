import type { Mod } from "../../content/content.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import { diagnoseRun } from "../runner/diagnose-run.ts";
import type { PageState } from "./dev-pages.ts";

const FAULTS_PER_MOD = 3;

/** What is wrong, and what to reset. `state` is a new object after each change. */
export class DevStatus {
  state: PageState = { diagnostics: [], resetTarget: null, staleInits: [] };
  #errors: readonly Diagnostic[] = [];
  #heldBack: readonly Diagnostic[] = [];
  #typeFaults: readonly Diagnostic[] = [];
  /** By mod, then by `keyOf`. */
  readonly #faults = new Map<string, Map<string, Diagnostic>>();
  /** By mod: the hash of the `init` that ran, and of the one that would run now. */
  readonly #inits = new Map<string, { ran: string; now: string }>();
  #lastEdited: string | null = null;

  hear({ mod, message, fault }: LogEntry, definition: Mod | undefined): void {
    if (!fault) return;
    const diagnostic = diagnoseRun("mod-fault", definition, message);
    const faults = this.#faults.get(mod) ?? new Map<string, Diagnostic>();
    const key = keyOf(diagnostic);
    // That a mod is disabled mostly follows from its other faults, and so is told on the card of the latest.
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

  setErrors(errors: readonly Diagnostic[], heldBack: readonly Diagnostic[]): void {
    this.#errors = errors;
    this.#heldBack = heldBack;
    this.#update();
  }

  setTypeFaults(faults: readonly Diagnostic[]): void {
    this.#typeFaults = faults;
    this.#update();
  }

  /** `init` is its hash in the version that now runs; `ran` says that it has just run, or will not need to. */
  noteInit(mod: string, init: string, ran: boolean): void {
    this.#inits.set(mod, { ran: ran ? init : (this.#inits.get(mod)?.ran ?? init), now: init });
    this.#update();
  }

  /** It becomes the one to reset. */
  point(mod: string | null): void {
    this.#lastEdited = mod;
    this.#update();
  }

  #update(): void {
    const faults = [...this.#faults.values()].flatMap((places) => [...places.values()]);
    const staleInits = [...this.#inits].flatMap(([mod, { ran, now }]) => (ran === now || now === "" ? [] : [mod]));
    this.state = {
      diagnostics: [...this.#errors, ...this.#heldBack, ...faults, ...this.#typeFaults],
      staleInits,
      resetTarget: this.#lastEdited,
    };
  }
}

/**
 * One throw in `on_tick` is one fault, whatever its message says each time. Faults with no place of their own all stand
 * at the script's start, so they are told apart by their words. Numbers in those are measurements, which vary.
 */
function keyOf({ file, line, column, message }: Diagnostic): string {
  return line === 1 && column === 1 ? message.replace(/\d+/g, "") : `${file}:${line}`;
}
