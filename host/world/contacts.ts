import type { Vec3 } from "../../sdk/vectors.ts";
import type { Character } from "../physics/character.ts";
import type { Owner } from "../physics/physics.ts";
import type { EntityTable } from "./entity-table.ts";
import { MAP, type Toucher, toucherOf, type WorldListener } from "./listener.ts";
import type { Player } from "./player.ts";

/** An entity and a toucher. However many colliders each has, they are one pair with one open touch. */
interface Pair {
  readonly slot: number;
  readonly other: Toucher;
  /** Nonzero while the touch is open. */
  id: number;
  /** How many of their colliders touch. */
  count: number;
  /** They met since the last flush, if only in passing. */
  met: boolean;
  queued: boolean;
}

/** Turns colliders' events and players' queries into edges: for every `started`, exactly one `ended`. */
export class Contacts {
  nextId = 1;

  readonly #table: EntityTable;
  readonly #listener: WorldListener;
  /** Each pair is listed under both of its sides, except under the map. */
  readonly #pairs = new Map<Toucher, Map<Toucher, Pair>>();
  #queue: Pair[] = [];
  /** Dynamic bodies that Rapier saw strike a player in this step, which a query afterwards may miss. */
  readonly #struck = new Map<Toucher, number[]>();

  constructor(table: EntityTable, listener: WorldListener) {
    this.#table = table;
    this.#listener = listener;
  }

  /** For the physics step. */
  readonly onColliders = (first: Owner, second: Owner, started: boolean): void => {
    const [own, other] = first.kind === "entity" ? [first, second] : [second, first];
    if (own.kind !== "entity" || !this.#table.isAlive(own.instance.key)) return;
    const slot = own.instance.key;
    if (other.kind === "player") {
      const toucher = toucherOf({ number: other.key });
      if (started) this.#struck.set(toucher, [...(this.#struck.get(toucher) ?? []), slot]);
      return;
    }
    const toucher = other.kind === "map" ? MAP : other.instance.key;
    if (toucher === slot || (toucher !== MAP && !this.#table.isAlive(toucher))) return;
    const pair = this.#pair(slot, toucher);
    pair.count = Math.max(0, pair.count + (started ? 1 : -1));
    pair.met ||= started;
    this.#enqueue(pair);
  };

  /** Finds what she touches now, and what she has passed through since she was at `from`. */
  updatePlayer(player: Player, character: Character, from: Vec3): void {
    const toucher = toucherOf(player);
    const open = this.#pairs.get(toucher);
    for (const pair of open?.values() ?? []) {
      pair.count = 0;
      this.#enqueue(pair);
    }
    const meet = (slot: number, passed: boolean): void => {
      const { audience, attachment } = this.#table.read(slot);
      if (attachment?.to === player.id || (audience && !audience.includes(player.id))) return;
      const pair = this.#pair(slot, toucher);
      if (!passed) pair.count = 1;
      pair.met = true;
      this.#enqueue(pair);
    };
    character.findTouches(
      from,
      ({ key }) => (open?.get(key)?.id ?? 0) > 0,
      ({ key }, passed) => meet(key, passed),
    );
    for (const slot of this.#struck.get(toucher) ?? []) if (this.#table.isAlive(slot)) meet(slot, true);
  }

  /** Tells of the edges since the last flush. */
  flush(): void {
    if (this.#struck.size > 0) this.#struck.clear();
    if (this.#queue.length === 0) return;
    const queue = this.#queue;
    this.#queue = [];
    for (const pair of queue) {
      if (!pair.queued) continue;
      pair.queued = false;
      if (pair.met && pair.id === 0) {
        pair.id = this.nextId++;
        this.#tell(pair, true);
      }
      pair.met = false;
      if (pair.count === 0) this.#end(pair);
    }
  }

  /** Ends every touch of an entity or a player that is going. */
  close(side: Toucher): void {
    for (const pair of this.#pairs.get(side)?.values() ?? []) this.#end(pair);
  }

  /** The slots of the instances that she touches. */
  touchedBy(player: Player): Iterable<number> {
    return this.#pairs.get(toucherOf(player))?.keys() ?? [];
  }

  /** Takes up a touch as the listener was told of it. It stays open if the next step finds it again, and ends otherwise. */
  reopen(touch: number, slot: number, other: Toucher): void {
    const pair = touch % 2 === 0 ? this.#pair(slot, other) : this.#pair(other, slot);
    pair.id = Math.floor(touch / 2);
    this.#enqueue(pair);
  }

  #pair(slot: number, other: Toucher): Pair {
    const known = this.#pairs.get(slot)?.get(other);
    if (known) return known;
    const pair: Pair = { slot, other, id: 0, count: 0, met: false, queued: false };
    this.#list(slot, other, pair);
    if (other !== MAP) this.#list(other, slot, pair);
    return pair;
  }

  #list(side: Toucher, other: Toucher, pair: Pair): void {
    const pairs = this.#pairs.get(side);
    if (pairs) pairs.set(other, pair);
    else this.#pairs.set(side, new Map<Toucher, Pair>().set(other, pair));
  }

  #unlist(side: Toucher, other: Toucher): void {
    const pairs = this.#pairs.get(side);
    if (pairs?.delete(other) && pairs.size === 0) this.#pairs.delete(side);
  }

  #enqueue(pair: Pair): void {
    if (!pair.queued) this.#queue.push(pair);
    pair.queued = true;
  }

  #end(pair: Pair): void {
    if (pair.id > 0) this.#tell(pair, false);
    pair.queued = false;
    this.#unlist(pair.slot, pair.other);
    this.#unlist(pair.other, pair.slot);
  }

  #tell({ id, slot, other }: Pair, started: boolean): void {
    if (this.#table.archetype(slot).contact) this.#listener.touched(id * 2, started, slot, other);
    if (other >= 0 && this.#table.archetype(other).contact) this.#listener.touched(id * 2 + 1, started, other, slot);
  }
}
