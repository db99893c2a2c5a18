import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { FREEROAM, GREYBOX } from "../../content/names.ts";
import { plainText } from "../../formats/plain-text.ts";
import { quote } from "../../formats/wording.ts";
import { ContentError } from "../../load/content-error.ts";
import { type Updates, withUpdates } from "../../load/sharing/with-updates.ts";
import { attempt } from "../../runtime/attempt.ts";
import type { Log } from "../start-host.ts";
import { findCauses, withNeeds } from "./find-causes.ts";
import { isOverrun } from "./overruns.ts";
import { type PlayPlan, playRecording } from "./play-recording.ts";
import { RecordingError } from "./recording-file.ts";
import { ReplayLoader } from "./replay-loader.ts";

export interface BisectOptions {
  readonly workshop?: string | undefined;
  /** A part of a log line, or a regular expression for its message. */
  readonly pattern: string;
  /** As for a rehearsal. These mods are in every replay, and are never causes. */
  readonly updates: readonly string[];
  readonly as?: string | undefined;
  readonly until?: number | undefined;
  onProgress?(trial: Trial, share: number): void;
  onTrial?(trial: Trial, line: Log | undefined): void;
}

export interface Trial {
  /** From 1. */
  readonly number: number;
  /** Null stands for all mods. */
  readonly mods: readonly string[] | null;
  /** The mod whose script is stopped a second before the line. */
  readonly silenced: string | null;
}

export interface Bisection {
  /** A set with which the line still comes, and of which no mod can be left out. It omits built-in and added mods. */
  readonly mods: readonly string[];
  /** Those of `mods` that are not there only for the map or the updates, or because another needs them. */
  readonly causes: readonly string[];
  /** Those of `causes` whose script must still run in the second before the line. A lone cause is not tried. */
  readonly triggers: readonly string[];
  /** The recorded mods that an update replaces. No replay leaves them out, so each may be a cause too. */
  readonly replaced: readonly string[];
  /** The line as it first comes with all mods. */
  readonly line: Log;
  readonly replays: number;
  readonly otherRelease?: string;
}

type TrialPlan = Pick<PlayPlan, "until" | "remeasured" | "silence"> & { readonly only?: ReadonlySet<string> };

/** Finds the mods that cause a line in a recorded session's log, by replaying it with fewer of them. */
export function bisect(file: string, options: BisectOptions): Promise<Bisection> {
  return withUpdates(options.updates, options.as, (updates) => new Bisector(file, options, updates).run());
}

class Bisector {
  readonly #file: string;
  readonly #options: BisectOptions;
  readonly #updates: Updates;
  readonly #loader: ReplayLoader;
  readonly #matches: (log: Log) => boolean;
  /** These three are filled by the first replay, which has all mods. */
  readonly #needs = new Map<string, readonly string[]>();
  readonly #recorded = new Set<string>();
  readonly #mapMods = new Set<string>();
  /** How many recorded worlds the first replay started from before the line came. Later ones may have the damage in them. */
  #worlds = Infinity;
  #replays = 0;
  #otherRelease: string | undefined;

  constructor(file: string, options: BisectOptions, updates: Updates) {
    this.#file = file;
    this.#options = options;
    this.#updates = updates;
    this.#loader = new ReplayLoader(options.workshop);
    this.#matches = matcherOf(options.pattern);
  }

  async run(): Promise<Bisection> {
    const line = await this.#replay({});
    if (!line) {
      const problem = `No line in the replay of ${this.#file} matches ${quote(this.#options.pattern)}.`;
      const remedy = '"modyard replay" prints the lines. If the damage logs nothing, add a mod that does, with --with.';
      throw new RecordingError(plainText([problem, remedy, this.#otherRelease ?? []].flat().join(" ")));
    }
    // A recorded overrun recurs whatever other mods there are. Time its mod anew, if it overruns on this machine too.
    const isTimed = isOverrun(line) && line.mod !== "" && (await this.#replay({ remeasured: [line.mod] }));
    const remeasured = isTimed ? [line.mod] : [];
    const kept = [GREYBOX, FREEROAM, ...this.#mapMods, ...this.#updates.keys()].filter((id) => this.#needs.has(id));
    let tick = line.tick;
    const causes = await findCauses(this.#needs, kept, async (only) => {
      const again = await this.#replay({ only, remeasured });
      tick = again?.tick ?? tick;
      return again !== undefined;
    });

    const only = withNeeds(this.#needs, [...kept, ...causes]);
    const triggers = causes.length > 1 ? await this.#findTriggers(causes, { only, remeasured }, tick) : causes;
    return {
      mods: this.#shown(only),
      ...{ causes, triggers, replaced: this.#shown(new Set(this.#updates.keys())), line, replays: this.#replays },
      ...(this.#otherRelease && { otherRelease: this.#otherRelease }),
    };
  }

  /** Tells the mod that does the damage at `tick` from those that only made it possible, as by filling a purse. */
  async #findTriggers(causes: readonly string[], plan: TrialPlan, tick: number): Promise<string[]> {
    const [from, until] = [Math.max(0, tick - TICKS_PER_SECOND), tick + TICKS_PER_SECOND];
    const triggers: string[] = [];
    for (const mod of causes)
      if (!(await this.#replay({ ...plan, until, silence: { mod, tick: from } }))) triggers.push(mod);
    return triggers;
  }

  /** Answers the first line that matches. */
  async #replay({ only, ...plan }: TrialPlan): Promise<Log | undefined> {
    const { until, onProgress, onTrial } = this.#options;
    const trial = {
      number: ++this.#replays,
      mods: only ? this.#shown(only) : null,
      silenced: plan.silence?.mod ?? null,
    };
    const isFirst = trial.number === 1;
    let line: Log | undefined;
    let worlds = 0;
    try {
      const { otherRelease } = await playRecording(this.#file, {
        ...{ until, ...plan, loader: this.#loader, changes: { updates: this.#updates, only } },
        onProgress: (share) => onProgress?.(trial, share),
        onLog: ({ fault: _, ...log }) => {
          if (!line && this.#matches(log)) line = log;
        },
        onLoad: (start, { mods }) => {
          if (!isFirst) return;
          for (const { id, needs } of mods) this.#needs.set(id, needs);
          for (const { id } of start.mods) this.#recorded.add(id);
          this.#mapMods.add(start.map.split("/")[0] as string);
        },
        goesOn: (replayer, next) => {
          if (line && replayer.loaded) return false;
          return next.kind !== "start" || replayer.continuesWorld(next) || ++worlds <= this.#worlds;
        },
      });
      this.#otherRelease = otherRelease;
    } catch (error) {
      // A set that cannot load, as when the map uses a mod that it does not name, is one in which the line does not come.
      if (isFirst || !(error instanceof ContentError)) throw error;
    }
    if (isFirst) this.#worlds = worlds;
    onTrial?.(trial, line);
    return line;
  }

  #shown(mods: ReadonlySet<string>): string[] {
    return [...mods].filter((id) => this.#recorded.has(id) && id !== GREYBOX && id !== FREEROAM).sort();
  }
}

/** A line that is pasted from the log matches itself, although it has brackets and begins with its mod. */
function matcherOf(pattern: string): (log: Log) => boolean {
  const expression = attempt(() => new RegExp(pattern));
  const hasMod = /\[[^\s\]]+\] /.test(pattern);
  return ({ level, mod, message }) =>
    (hasMod ? `${level} [${mod || "host"}] ${message}` : message).includes(pattern) ||
    expression?.test(message) === true;
}
