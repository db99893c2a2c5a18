import { plainText } from "../../formats/plain-text.ts";
import type { Phase } from "../../sandbox/context.ts";
import type { ActivityRecord, Vitals } from "../../simulation/activity-file.ts";

export const CHECK_MS = 50;

/** Added to a phase's time limit, since an interrupted isolate takes a moment to unwind. */
const GRACE_MS = 500;
/** No normal call takes this long in a tick. */
const SUSPICIOUS_MS = 200;
/** The time limit for work that reports no phase: starting up, and answering a request. */
const IDLE_MS = 60_000;
/** How long a process may use no CPU at all while it has work. */
const FROZEN_MS = 120_000;
/** Allowed on top of twice a mod's heap, for its entity rows and the host's garbage from its queries. */
const SLACK_MB = 256;

const WHEN: Readonly<Record<Phase, string>> = {
  idle: "between ticks",
  load: "while its script loaded",
  call: "in a hook",
  commit: "while its changes were applied",
  physics: "in the physics step",
  host: "in the host's own work",
};

/** Why a simulation ended. */
export interface Incident {
  readonly mod: string | null;
  /** False when the mod is only suspected. */
  readonly certain: boolean;
  /** The likeliest cause when `mod` is null. Physics runs for all mods at once, so it never proves which one. */
  readonly suspect?: string | undefined;
  /** As in "it hung the simulation in a hook". */
  readonly what: string;
  readonly remedy: string;
}

interface WatchedMod {
  readonly id: string;
  readonly heapMb: number;
}

/**
 * Detects hangs and memory growth in one simulation, from its activity notes. A hang must last both in checks and in
 * CPU time, so that no mod is blamed for a suspended machine or a starved process.
 */
export class Watchdog {
  readonly #ceilingMb: number;
  #mods: readonly WatchedMod[] = [];
  #grownBefore: readonly number[] = [];
  /** The vitals when the current note was first seen. */
  #since: (Vitals & { readonly serial: number }) | undefined;
  #checks = 0;
  #busyMs = 0;

  /** `ceilingMb` is the most that the machine can give the whole process. */
  constructor(ceilingMb: number) {
    this.#ceilingMb = ceilingMb;
  }

  /** Call when a world starts with these mods. */
  watch(mods: readonly WatchedMod[], { grownMb }: Vitals): void {
    this.#mods = mods;
    this.#grownBefore = grownMb;
  }

  /** Whether the current work has lasted long enough that it may turn out to be a hang. */
  get mayBeHung(): boolean {
    return this.#busyMs >= SUSPICIOUS_MS;
  }

  /** Call every `CHECK_MS` while the simulation has work. */
  check(note: ActivityRecord, vitals: Vitals): Incident | null {
    // There is nothing to measure from until the process first reports its vitals.
    if (this.#since?.serial !== note.serial || (this.#since.cpuMs === 0 && vitals.cpuMs > 0)) {
      this.#since = { ...vitals, serial: note.serial };
      this.#checks = 0;
    } else this.#checks++;
    const mod = this.#mods[note.mod];
    const allowedMs = (note.phase === "idle" ? IDLE_MS : note.allowedMs) + GRACE_MS;
    const waitedMs = this.#checks * CHECK_MS;
    this.#busyMs = Math.min(waitedMs, vitals.cpuMs - this.#since.cpuMs);

    const grownMb = vitals.residentMb - this.#since.residentMb;
    if (mod && (note.phase === "load" || note.phase === "call") && grownMb > allowanceOf(mod))
      return tookMemory(mod, true, `over ${allowanceOf(mod)} MB ${WHEN[note.phase]}`);
    if (!mod && note.phase === "call" && grownMb > Math.max(...this.#mods.map(allowanceOf)))
      return blameless(`took ${Math.round(grownMb)} MB ${WHEN.call}`);
    if (this.#busyMs > allowedMs) {
      const remedy = "look for a huge array, string or BigInt, or a thrown value whose getter never returns";
      return { ...blameFor(note.phase, mod, remedy), certain: true, what: `hung the simulation ${WHEN[note.phase]}` };
    }
    if (waitedMs > allowedMs + FROZEN_MS)
      return blameless(`kept the simulation from running for ${FROZEN_MS / 1000} s`);
    return this.#checkKeptMemory(vitals);
  }

  /** Describes the crash of a process that the watchdog did not kill. */
  explain({ phase, mod }: ActivityRecord, how: string, stderr: string): Incident {
    const cause = /^(?:FATAL ERROR|\w*Error\b).*|(?<=^# )Fatal (?!error in).*/m.exec(stderr)?.[0].slice(0, 300);
    return {
      ...blameFor(phase, this.#mods[mod], "look for a huge Map, array or string"),
      // SIGKILL comes from outside: from a person, or from a system that is short of memory.
      certain: how !== "SIGKILL",
      what: plainText(`crashed the simulation ${WHEN[phase]} (${cause ?? how})`),
    };
  }

  /**
   * Finds memory that leaks slowly, outside any isolate's count. A growing world looks the same if its peaks fall in a
   * mod's calls. Only a restart tells the two apart, so the result is never certain.
   */
  #checkKeptMemory({ residentMb, grownMb }: Vitals): Incident | null {
    let worst: { mod: WatchedMod; mb: number } | undefined;
    for (const [index, mod] of this.#mods.entries()) {
      const mb = Math.round((grownMb[index] ?? 0) - (this.#grownBefore[index] ?? 0));
      if (mb > allowanceOf(mod)) return tookMemory(mod, false, `${mb} MB over its calls`);
      if (mb > (worst?.mb ?? mod.heapMb / 2)) worst = { mod, mb };
    }
    if (residentMb <= this.#ceilingMb) return null;
    const short = `the simulation passed the ${Math.round(this.#ceilingMb)} MB that this machine can give it`;
    return worst ? tookMemory(worst.mod, false, `${worst.mb} MB, and ${short}`) : blameless(`grew until ${short}`);
  }
}

function blameFor(phase: Phase, mod: WatchedMod | undefined, remedy: string): Omit<Incident, "certain" | "what"> {
  if (phase !== "physics") return { mod: mod?.id ?? null, remedy };
  return {
    mod: null,
    suspect: mod?.id,
    remedy: "look for bodies on a very fine mesh, many colliders in one spot, or a huge one",
  };
}

function allowanceOf({ heapMb }: WatchedMod): number {
  return 2 * heapMb + SLACK_MB;
}

function tookMemory({ id }: WatchedMod, certain: boolean, amount: string): Incident {
  const remedy = "look for a huge array or string, or raise heap_mb under [limits] in server.toml";
  return { mod: id, certain, what: `took too much memory: ${amount}`, remedy };
}

function blameless(what: string): Incident {
  return { mod: null, certain: true, what, remedy: "look for what it makes without end" };
}
