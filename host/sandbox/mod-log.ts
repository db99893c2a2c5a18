import { type LogLevel, TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { LOG_BURST_SECONDS, SPAWN_REFUSED } from "../../sdk/rules.ts";
import type { Mod, Script } from "../content/content.ts";
import { plainText } from "../formats/plain-text.ts";
import type { World } from "../world/world.ts";
import type { LogBudget } from "./budgets/log-budget.ts";
import type { LogEntry, SandboxContext } from "./context.ts";
import { type TickRate, tickRate } from "./rate.ts";
import { ScriptPlaces } from "./script-places.ts";

const MAX_TOPICS = 200;
const MAX_PLACES = 3;
const REMINDER_TICKS = 600 * TICKS_PER_SECOND;

type LogHost = { readonly context: SandboxContext; readonly world: World; readonly logBudget: LogBudget };

/** One mod's log: the lines that it writes, and the host's messages about it. */
export class ModLog {
  readonly #mod: Pick<Mod, "id" | "folder">;
  readonly #host: LogHost;
  readonly #linesPerSecond: number;
  readonly #rates: { readonly own: TickRate; readonly faults: TickRate };
  readonly #topics = new Set<string>();
  readonly #remindedAt = new Map<string, number>();
  readonly #places = new WeakMap<Script, ScriptPlaces>();
  #complainedAt = -Infinity;

  constructor(mod: Mod, linesPerSecond: number, host: LogHost) {
    this.#mod = { id: mod.id, folder: mod.folder };
    this.#host = host;
    this.#linesPerSecond = linesPerSecond;
    const rate = (): TickRate => tickRate(linesPerSecond, linesPerSecond * LOG_BURST_SECONDS);
    // Separate limits, so that a mod's own lines cannot hide its errors.
    this.#rates = { own: rate(), faults: rate() };
  }

  /** A line from the mod's `console`. */
  line(level: LogLevel, text: string): void {
    if (this.#admits(this.#rates.own, text)) this.host(level, text);
  }

  /** `stack` is the isolate's, and is shown as places in the mod's own files. */
  threw(script: Script, hook: string, message: string, stack: string): void {
    // A mod that spawns in every tick would say this in every tick.
    if (message.includes(SPAWN_REFUSED) && !this.#markIfDue(SPAWN_REFUSED)) return;
    if (!this.#admits(this.#rates.faults, message)) return;
    this.fault(`${message} (${[this.placesOf(script, stack, hook), hook && `in ${hook}`].filter(Boolean).join(", ")})`);
  }

  fault(text: string): void {
    this.#host.context.log({ ...this.#entry("error", text), fault: true });
  }

  /** Warns once for each topic. */
  warn(topic: string, text: string): void {
    if (this.#topics.has(topic) || this.#topics.size >= MAX_TOPICS) return;
    this.#topics.add(topic);
    this.host("warn", text);
  }

  /** Warns at most once in ten minutes for each topic, for problems that continue. */
  remind(topic: string, text: string): void {
    if (this.#markIfDue(topic)) this.host("warn", text);
  }

  isDue(topic: string): boolean {
    return this.#host.world.tick - (this.#remindedAt.get(topic) ?? -Infinity) >= REMINDER_TICKS;
  }

  host(level: LogLevel, text: string): void {
    this.#host.context.log(this.#entry(level, text));
  }

  /** "at workshop/author/mod/server.ts:3:9, called from …". A stack with none of the mod's frames gives the hook's line. */
  placesOf(script: Script, stack: string, hook: string): string {
    const places = this.#places.get(script) ?? new ScriptPlaces(this.#mod, script);
    this.#places.set(script, places);
    const frames = [...places.frames(stack)].slice(0, MAX_PLACES);
    const shown = (frames.length > 0 ? frames : [places.ofHook(hook)]).map((place) => places.show(place));
    return `at ${shown.join(", called from ")}`;
  }

  #entry(level: LogLevel, text: string): LogEntry {
    return { mod: this.#mod.id, level, message: plainText(text), tick: this.#host.world.tick };
  }

  #markIfDue(topic: string): boolean {
    return this.isDue(topic) && Boolean(this.#remindedAt.set(topic, this.#host.world.tick));
  }

  #admits(rate: TickRate, text: string): boolean {
    const { tick } = this.#host.world;
    const isWithinRate = rate(tick);
    // Errors count as a separate logger, so that a mod's own lines cannot use up their share.
    const logger = rate === this.#rates.own ? this.#mod.id : `${this.#mod.id} faults`;
    if (isWithinRate && this.#host.logBudget(logger, Buffer.byteLength(text), tick)) return true;
    if (tick - this.#complainedAt >= 10 * TICKS_PER_SECOND) {
      this.#complainedAt = tick;
      this.host(
        "warn",
        isWithinRate
          ? `logs more than its share of the session's ${this.#host.context.rules.session.logKbPerSecond} KB a second, so some lines are dropped; log less, or raise log_kb_per_second under [session] in server.toml`
          : `logs more than ${this.#linesPerSecond} lines a second, so some are dropped; log less, or raise log_lines_per_second under [limits] in server.toml`,
      );
    }
    return false;
  }
}
