import { setTimeout as sleep } from "node:timers/promises";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import type { ModUsage } from "../simulation/link.ts";
import type { HookFigures, ModFigures, Profile } from "../wire/dev.ts";
import type { HostSession } from "./session.ts";

const MAX_SAMPLES = 120;
const FIRST_TICK_MS = 2000;
const POLL_MS = 50;

/** Keeps the latest samples of what each mod uses. */
export class Profiler {
  /** Called with what each mod has used since the previous sample. */
  onSample: ((mods: readonly ModUsage[]) => void) | undefined;

  readonly #session: HostSession;
  readonly #everyTicks: number;
  readonly #samples: { readonly tick: number; readonly mods: ReadonlyMap<string, ModFigures> }[] = [];
  #sampledAt: number;
  #hooks: readonly HookFigures[] = [];

  constructor(session: HostSession, everyTicks: number = TICKS_PER_SECOND / 2) {
    this.#session = session;
    this.#everyTicks = everyTicks;
    this.#sampledAt = session.tick;
  }

  /** Call after each step. */
  async stepped(): Promise<void> {
    if (this.#session.tick - this.#sampledAt >= this.#everyTicks) await this.sample();
  }

  /** Call before showing the profile. A test's session takes no samples by itself, and a new one may not have ticked yet. */
  async catchUp(): Promise<void> {
    await this.stepped();
    for (let waitedMs = 0; this.#samples.length === 0 && waitedMs < FIRST_TICK_MS; waitedMs += POLL_MS) {
      await sleep(POLL_MS);
      await this.sample();
    }
  }

  /** Ends a sample now, unless no tick has passed. */
  async sample(): Promise<void> {
    const { tick } = this.#session;
    if (tick === this.#sampledAt) return;
    this.#sampledAt = tick;
    const { ticks, mods } = await this.#session.request("usage");
    if (ticks === 0) return;
    this.onSample?.(mods);
    if (this.#session.loaded.content.events.some(({ hooks }) => hooks.length > 0))
      this.#hooks = (await this.#session.request("reports", "events")).events.filter(({ calls }) => calls > 0);
    else this.#hooks = [];
    const figures = mods.map(({ id, cpuMs, wireBytes, ...levels }): [string, ModFigures] => [
      id,
      {
        ...levels,
        cpuMs: Number((cpuMs / ticks).toFixed(4)),
        wireBytes: Math.round((wireBytes * TICKS_PER_SECOND) / ticks),
      },
    ]);
    if (this.#samples.push({ tick, mods: new Map(figures) }) > MAX_SAMPLES) this.#samples.shift();
  }

  /** The samples of the mods that are enabled now, in load order. */
  get profile(): Profile {
    const samples = this.#samples;
    return {
      hooks: this.#hooks,
      ticks: samples.map(({ tick }) => tick),
      mods: this.#session.loaded.content.mods.map(({ id }) => {
        const of = (metric: keyof ModFigures): number[] => samples.map(({ mods }) => mods.get(id)?.[metric] ?? 0);
        return {
          id,
          cpuMs: of("cpuMs"),
          heapBytes: of("heapBytes"),
          entities: of("entities"),
          wireBytes: of("wireBytes"),
        };
      }),
    };
  }
}
