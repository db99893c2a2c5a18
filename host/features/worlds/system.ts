import type { EntityPages } from "../../checkpoints/entity-pages.ts";
import type { RecordsByKind } from "../../checkpoints/records-by-kind.ts";
import type { LevelGround } from "../../content/ground/level-ground.ts";
import type { LevelEntry, WorldLayout } from "../../content/ground/world-layout.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import { HOST } from "../../world/entity-table.ts";
import type { Feature } from "../../world/listener.ts";
import { LevelArchive } from "./system/level-archive.ts";
import { LevelNews } from "./system/level-news.ts";
import { LevelPolicy } from "./system/level-policy.ts";
import { rehearseLoading } from "./system/rehearse.ts";
import type { ResidentLevel } from "./system/resident-level.ts";

/**
 * In objects placed or taken away. It is a count and not a time, so that a replay does the same in each tick. The tick
 * that bounds it is the checkpoint's, which writes a whole second's new entities.
 */
const BUDGET_PER_TICK = 32;
/** Levels that are asked for or still loading. It bounds the bytes in a step. */
const MOST_IN_FLIGHT = 8;

export interface StreamerSetup {
  readonly layout: WorldLayout;
  readonly pages: EntityPages;
  readonly records: RecordsByKind;
  /** The ids of the mods that begin anew. */
  readonly reset: readonly string[];
}

/**
 * Loads and unloads a world's levels. It asks the supervisor for each level's bytes, which arrive as an input of a
 * later step. A level has ground only while it is whole, and until then whatever is in it stands still.
 */
export class Streamer implements Feature {
  readonly archive: LevelArchive;
  readonly news: LevelNews;
  /** For the harness: in this step there is no budget. */
  hurried = false;

  readonly #host: ModHost;
  readonly #ground: LevelGround<LevelEntry>;
  readonly #policy: LevelPolicy;
  readonly #asked = new Set<string>();
  readonly #unsent: string[] = [];
  #isBusy = true;

  constructor(host: ModHost, { layout, pages, records, reset }: StreamerSetup) {
    const owner = host.named(host.world.map.name.split("/")[0] ?? "") as HostedMod;
    rehearseLoading();
    this.#host = host;
    this.#ground = host.world.physics.map.ground as LevelGround<LevelEntry>;
    this.archive = new LevelArchive({ owner, pages }, this.#ground.index, records, reset.includes(owner.id));
    this.#policy = new LevelPolicy(host, layout, this.#ground.index, this.archive);
    this.news = new LevelNews(host, this.#ground);
    for (const level of this.archive.residents.values()) {
      if (!level.announced) continue;
      if (this.#isCurrent(level)) this.#load(level, Infinity);
      // For the mods that are new. The others' inboxes know that they have heard it.
      this.#announce(level, true);
    }
  }

  /** The bytes of a level that was asked for. After a recovery they may come unasked, or twice. */
  receive(id: string, bytes: Uint8Array): void {
    const entry = this.#ground.index.get(id);
    this.#asked.delete(id);
    this.#isBusy = true;
    // A copy, so that it does not keep the whole step alive.
    if (entry && bytes.length > 0 && !this.archive.residents.has(id)) this.archive.open(entry, new Uint8Array(bytes));
  }

  /** The ids of the levels that have been asked for since this was last called. */
  takeRequests(): string[] {
    return this.#unsent.splice(0);
  }

  tick(): void {
    const hasSurveyed = this.#policy.update(this.hurried);
    if (hasSurveyed || this.#isBusy) this.#work(this.hurried ? Infinity : BUDGET_PER_TICK);
    this.news.update(hasSurveyed);
  }

  #work(budget: number): void {
    const { residents } = this.archive;
    const { wanted } = this.#policy;
    const leaving = [...residents.values()].filter((level) => !wanted.has(level.id) || !this.#isCurrent(level));
    // Half, so that neither can keep the other waiting: a player who never stops must not pile up levels behind her.
    let left = budget / 2;
    for (const level of leaving) if (left > 0) left = this.#unload(level, left);
    left += budget / 2;
    let inFlight = this.#asked.size;
    this.#isBusy = leaving.some(({ id }) => residents.has(id));
    for (const id of wanted) {
      const level = residents.get(id);
      if (level && (this.#ground.loaded.has(id) || !this.#isCurrent(level))) continue;
      if (level && left > 0) left = this.#load(level, left);
      if (this.#ground.loaded.has(id)) continue;
      this.#isBusy = true;
      if (this.#asked.has(id) || inFlight++ >= MOST_IN_FLIGHT || level) continue;
      this.#asked.add(id);
      this.#unsent.push(id);
    }
  }

  /** These two return what is left of the budget. */
  #load(level: ResidentLevel, budget: number): number {
    let left = budget;
    while (!level.isWhole && left > 0) left -= level.grow();
    this.archive.changed(level);
    if (!level.isWhole) return left;
    this.#ground.set(level.id, level.baked.terrain);
    if (!level.announced) this.#announce(level, true);
    return left;
  }

  #unload(level: ResidentLevel, budget: number): number {
    let left = budget - 1;
    this.#ground.set(level.id, null);
    if (level.announced) this.#announce(level, false);
    while (!level.isEmpty && left > 0) left -= level.shrink();
    if (level.isEmpty) this.archive.close(level);
    else this.archive.changed(level);
    return left;
  }

  #announce(level: ResidentLevel, loaded: boolean): void {
    level.announced = loaded;
    for (const mod of this.#host.mods) mod.receive(["level", level.id, loaded, level.baked.header.name], HOST);
  }

  /** One that has been edited since it was loaded is unloaded as it was, and then loaded as it is. */
  #isCurrent({ id, hash }: ResidentLevel): boolean {
    return this.#ground.index.get(id)?.hash === hash;
  }
}
