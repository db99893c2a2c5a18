import type { Vec3 } from "../../sdk/vectors.ts";
import type { Character } from "../physics/character.ts";
import { grown } from "../physics/grown.ts";
import { MAP, type OwnerId, ownerIdOfPlayer } from "../physics/owner-id.ts";
import type { EntityTable } from "./entity-table.ts";
import type { WorldListener } from "./listener.ts";
import { NO_PAIR, PairTable } from "./pair-table.ts";
import type { WorldPlayer } from "./player.ts";

/**
 * Turns Rapier's events and players' queries into touches: every `started` gets exactly one `ended`. An entity and
 * whatever touches it are one pair with one open touch, however many colliders they have.
 */
export class Contacts {
  nextId = 1;

  readonly #table: EntityTable;
  readonly #listener: WorldListener;
  readonly #pairs = new PairTable();
  /** This and the next three are by pair. The id is nonzero while the pair's touch is open. */
  #ids = new Float64Array(256);
  /** How many of their colliders touch. */
  #counts = new Int32Array(256);
  /** 1 if the two have met since the last flush, even briefly. */
  #met = new Uint8Array(256);
  /** Its place in the queue plus one, or 0. */
  #queuedAt = new Int32Array(256);
  /** The pairs to look at in the next flush. One that has ended since is `NO_PAIR`. */
  #queue = new Int32Array(256);
  #queued = 0;
  /** The pair that first met in the last event, if any did. */
  #lastMet = NO_PAIR;
  /** Dynamic bodies that Rapier saw strike a player in this step, which a query afterwards may miss. */
  readonly #struck = new Map<OwnerId, number[]>();

  constructor(table: EntityTable, listener: WorldListener) {
    this.#table = table;
    this.#listener = listener;
  }

  /** The listener for `Physics.step`. */
  readonly onColliders = (first: OwnerId, second: OwnerId, started: boolean): void => {
    const slot = first >= 0 ? first : second;
    const otherId = first >= 0 ? second : first;
    if (slot < 0 || !this.#table.isAlive(slot)) return;
    if (otherId < MAP) {
      if (started) this.#struck.set(otherId, [...(this.#struck.get(otherId) ?? []), slot]);
      return;
    }
    if (otherId === slot || (otherId !== MAP && !this.#table.isAlive(otherId))) return;
    const pair = this.#pair(slot, otherId);
    this.#counts[pair] = Math.max(0, (this.#counts[pair] as number) + (started ? 1 : -1));
    // Rapier reports a fast body that nears a trigger as a start and an end at once, and may report the same touch
    // again a step later. Sweeps find those touches instead.
    if (!started && pair === this.#lastMet && otherId !== MAP && !(this.#isSolid(slot) && this.#isSolid(otherId)))
      this.#met[pair] = 0;
    this.#lastMet = started && this.#met[pair] === 0 ? pair : NO_PAIR;
    if (started) this.#met[pair] = 1;
    this.#enqueue(pair);
  };

  /** Finds what the player touches now, and what they have passed through since they were at `from`. */
  updatePlayer(player: WorldPlayer, character: Character, from: Vec3): void {
    const otherId = ownerIdOfPlayer(player.number);
    for (const pair of this.#pairs.pairsOf(otherId)) {
      this.#counts[pair] = 0;
      this.#enqueue(pair);
    }
    const meet = (slot: number, passed: boolean): void => {
      const { audience, attachment } = this.#table.read(slot);
      if (attachment?.to === player.id || (audience && !audience.includes(player.id))) return;
      const pair = this.#pair(slot, otherId);
      if (!passed) this.#counts[pair] = 1;
      this.#met[pair] = 1;
      this.#enqueue(pair);
    };
    character.findTouches(
      from,
      ({ key }) => this.#isOpen(this.#pairs.find(key, otherId)),
      ({ key }, passed) => meet(key, passed),
    );
    for (const slot of this.#struck.get(otherId) ?? []) if (this.#table.isAlive(slot)) meet(slot, true);
  }

  /** Reports the touches that have started or ended since the last flush. */
  flush(): void {
    if (this.#struck.size > 0) this.#struck.clear();
    for (let at = 0; at < this.#queued; at++) {
      const pair = this.#queue[at] as number;
      if (pair === NO_PAIR) continue;
      this.#queuedAt[pair] = 0;
      if (this.#met[pair] === 1 && !this.#isOpen(pair)) {
        this.#ids[pair] = this.nextId++;
        this.#tell(pair, true);
      }
      this.#met[pair] = 0;
      if (this.#counts[pair] === 0) this.#end(pair);
    }
    this.#queued = 0;
    this.#lastMet = NO_PAIR;
  }

  /** Ends every touch of an entity or a player that is being removed. */
  close(side: OwnerId): void {
    for (const pair of this.#pairs.pairsOf(side)) this.#end(pair);
  }

  /** Whether any colliders of the two entities touch now. */
  areTouching(slot: number, other: number): boolean {
    const pair = this.#pairs.find(slot, other);
    return pair !== NO_PAIR && (this.#counts[pair] as number) > 0;
  }

  /** The slots of the instances that the player touches. */
  touchedBy(player: WorldPlayer): Iterable<number> {
    return this.#pairs.pairsOf(ownerIdOfPlayer(player.number)).map((pair) => this.#pairs.slotOf(pair));
  }

  /** Restores a saved touch. It stays open if the next step finds it again, and ends otherwise. */
  reopen(touch: number, slot: number, other: OwnerId): void {
    const pair = touch % 2 === 0 ? this.#pair(slot, other) : this.#pair(other, slot);
    this.#ids[pair] = Math.floor(touch / 2);
    this.#enqueue(pair);
  }

  #isSolid(slot: number): boolean {
    return this.#table.archetype(slot).solid;
  }

  #isOpen(pair: number): boolean {
    return pair !== NO_PAIR && this.#ids[pair] !== 0;
  }

  #pair(slot: number, other: OwnerId): number {
    const known = this.#pairs.find(slot, other);
    if (known !== NO_PAIR) return known;
    const pair = this.#pairs.add(slot, other);
    if (pair === this.#ids.length) this.#grow(pair + 1);
    this.#ids[pair] = 0;
    this.#counts[pair] = 0;
    this.#met[pair] = 0;
    return pair;
  }

  #grow(pairs: number): void {
    this.#ids = grown(this.#ids, pairs);
    this.#counts = grown(this.#counts, pairs);
    this.#met = grown(this.#met, pairs);
    this.#queuedAt = grown(this.#queuedAt, pairs);
  }

  #enqueue(pair: number): void {
    if (this.#queuedAt[pair] !== 0) return;
    if (this.#queued === this.#queue.length) this.#queue = grown(this.#queue, this.#queued + 1);
    this.#queue[this.#queued++] = pair;
    this.#queuedAt[pair] = this.#queued;
  }

  #end(pair: number): void {
    if (this.#isOpen(pair)) this.#tell(pair, false);
    const queuedAt = this.#queuedAt[pair] as number;
    if (queuedAt !== 0) this.#queue[queuedAt - 1] = NO_PAIR;
    this.#queuedAt[pair] = 0;
    this.#pairs.remove(pair);
  }

  #tell(pair: number, started: boolean): void {
    const touch = (this.#ids[pair] as number) * 2;
    const slot = this.#pairs.slotOf(pair);
    const other = this.#pairs.otherOf(pair);
    if (this.#table.archetype(slot).contact) this.#listener.touched(touch, started, slot, other);
    if (other >= 0 && this.#table.archetype(other).contact) this.#listener.touched(touch + 1, started, other, slot);
  }
}
