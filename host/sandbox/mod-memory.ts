import type { Json } from "../../sdk/json.ts";
import { storedSize } from "../../sdk/rules.ts";
import { Schedule } from "../world/schedule.ts";
import { repeatTimer, type Timer } from "./timer.ts";

/** The id and the data that one mod has put on one entity. */
export interface ModEntityData {
  id: string;
  /** As JSON. */
  data: string | null;
}

/** The engine's keys in a mod's saved record, which also holds its `extras`. */
const CORE_KEYS = ["version", "failedVersion", "state", "published", "random", "nextRequest"];

/** A mod's lasting state, apart from its entities. It lives in the host, so that a new isolate can take over. */
export class ModMemory {
  /** The version that last ran in this world; null until `init` has. */
  version: string | null = null;
  /** As JSON. */
  state = "{}";
  published: string | null = null;
  random: readonly number[];
  nextRequest = 1;
  /** What systems store for the mod, each under its own key. Values are replaced, never changed in place. */
  extras: Readonly<Record<string, Json>> = {};
  /** By the entity's slot. */
  readonly entityData = new Map<number, ModEntityData>();
  /** In characters: its entities' data, and the component values that it has written. */
  dataSize = 0;
  readonly storage = new Map<string, string>();
  storageSize = 0;
  readonly timers = new Map<string, Timer>();

  /** While a session is recorded or replayed: the writes to storage, timers and players' components since the last tick's digest. */
  writes: unknown[] | null = null;
  /** What has changed since the last checkpoint. */
  readonly unsaved = { core: false, timers: false, keys: new Set<string>() };
  readonly #schedule = new Schedule<string>();

  constructor(seed: number, mod: string) {
    this.random = seedRandom(`${seed} ${mod}`);
  }

  store(key: string, json: string | null): void {
    this.storageSize += storedSize(key, json) - storedSize(key, this.storage.get(key));
    if (json === null) this.storage.delete(key);
    else this.storage.set(key, json);
    this.unsaved.keys.add(key);
    this.writes?.push([key, json]);
  }

  setTimer(name: string, timer: Timer | null): void {
    this.timers.delete(name);
    if (timer) this.timers.set(name, timer);
    this.#schedule.set(name, timer?.due ?? null);
    this.unsaved.timers = true;
    this.writes?.push({ name, timer });
  }

  /** Undefined removes it. */
  setExtra(key: string, value: Json | undefined): void {
    if (CORE_KEYS.includes(key)) throw new Error(`the engine saves a mod's "${key}"; give the extra another key`);
    const { [key]: _, ...others } = this.extras;
    this.extras = value === undefined ? others : { ...others, [key]: value };
    this.unsaved.core = true;
  }

  get nextTimerTick(): number {
    return this.#schedule.first;
  }

  hasTimersDue(tick: number): boolean {
    return this.#schedule.hasDue(tick);
  }

  /** Returns the timers that were due on the tick `due`. Repeating ones are set again from `tick`, the others removed. */
  takeDueTimers(due: number, tick: number): [name: string, timer: Timer][] {
    return this.#schedule.take(due).map((name) => {
      const timer = this.timers.get(name) as Timer;
      this.setTimer(name, repeatTimer(timer, tick));
      return [name, timer];
    });
  }

  setEntityData(slot: number, change: Partial<ModEntityData>): void {
    const before = this.entityData.get(slot) ?? { id: "", data: null };
    const entry = { ...before, ...change };
    this.dataSize += (entry.data?.length ?? 0) - (before.data?.length ?? 0);
    if (entry.id === "" && entry.data === null) this.entityData.delete(slot);
    else this.entityData.set(slot, entry);
  }
}

/** Each mod has its own random stream, so that enabling one mod does not change another's numbers. */
function seedRandom(text: string): number[] {
  let hash = 0x811c9dc5;
  return [0, 1, 2, 3].map(() => {
    for (const character of text) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return (hash ^ (hash >>> 16)) >>> 0;
  });
}
