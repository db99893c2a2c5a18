import { grown } from "../physics/grown.ts";
import { MAP, type OwnerId } from "../physics/owner-id.ts";

export const NO_PAIR = -1;

/**
 * A set of unordered pairs of an entity and what touches it. Each pair has a small number, which is reused after removal.
 * Thousands can come and go in a tick, so they are kept in typed arrays, and adding one allocates nothing.
 *
 * Pair n has two ends, 2n and 2n + 1. All the ends of one side form a circular linked list, oldest first.
 */
export class PairTable {
  #sides = new Int32Array(512);
  #earlier = new Int32Array(512);
  #later = new Int32Array(512);
  /** For each side, at its `ringIndexOf`: its oldest end plus one, or 0. */
  #oldest = new Int32Array(256);
  /** The first pair of each hash. */
  #buckets = new Int32Array(256).fill(NO_PAIR);
  /** The next pair of the same hash; for a removed one, the next removed one. */
  #chain = new Int32Array(256);
  #free = NO_PAIR;
  #end = 0;

  /** The side that was given first to `add`. */
  slotOf(pair: number): number {
    return this.#sides[pair * 2] as number;
  }

  otherOf(pair: number): OwnerId {
    return this.#sides[pair * 2 + 1] as number;
  }

  find(a: OwnerId, b: OwnerId): number {
    let pair = this.#buckets[this.#hash(a, b)] as number;
    for (; pair !== NO_PAIR; pair = this.#chain[pair] as number) {
      const slot = this.slotOf(pair);
      if (slot === a ? this.otherOf(pair) === b : slot === b && this.otherOf(pair) === a) break;
    }
    return pair;
  }

  /** There must be no such pair yet. */
  add(slot: number, other: OwnerId): number {
    let pair = this.#free;
    if (pair !== NO_PAIR) this.#free = this.#chain[pair] as number;
    else {
      if (this.#end === this.#chain.length) this.#grow();
      pair = this.#end++;
    }
    this.#link(pair * 2, slot);
    this.#link(pair * 2 + 1, other);
    this.#addToBucket(pair);
    return pair;
  }

  remove(pair: number): void {
    const chain = this.#chain;
    const hash = this.#hash(this.slotOf(pair), this.otherOf(pair));
    let before = this.#buckets[hash] as number;
    if (before === pair) this.#buckets[hash] = chain[pair] as number;
    else {
      while (chain[before] !== pair) before = chain[before] as number;
      chain[before] = chain[pair] as number;
    }
    chain[pair] = this.#free;
    this.#free = pair;
    this.#unlink(pair * 2);
    this.#unlink(pair * 2 + 1);
  }

  /** A side's pairs, oldest first. The map's pairs are not listed. */
  pairsOf(side: OwnerId): number[] {
    const pairs: number[] = [];
    const oldest = (this.#oldest[ringIndexOf(side)] ?? 0) - 1;
    if (oldest < 0) return pairs;
    let end = oldest;
    do {
      pairs.push(end >> 1);
      end = this.#later[end] as number;
    } while (end !== oldest);
    return pairs;
  }

  #hash(a: OwnerId, b: OwnerId): number {
    const mixed = Math.imul(Math.imul(Math.min(a, b), 0x85ebca6b) + Math.max(a, b), 0x9e3779b1);
    return (mixed ^ (mixed >>> 15)) & (this.#buckets.length - 1);
  }

  #addToBucket(pair: number): void {
    const hash = this.#hash(this.slotOf(pair), this.otherOf(pair));
    this.#chain[pair] = this.#buckets[hash] as number;
    this.#buckets[hash] = pair;
  }

  #link(end: number, side: OwnerId): void {
    this.#sides[end] = side;
    if (side === MAP) return;
    const place = ringIndexOf(side);
    if (place >= this.#oldest.length) this.#oldest = grown(this.#oldest, place + 1);
    if (this.#oldest[place] === 0) {
      this.#oldest[place] = end + 1;
      this.#join(end, end);
      return;
    }
    const oldest = (this.#oldest[place] as number) - 1;
    this.#join(this.#earlier[oldest] as number, end);
    this.#join(end, oldest);
  }

  #unlink(end: number): void {
    const side = this.#sides[end] as number;
    if (side === MAP) return;
    const later = this.#later[end] as number;
    if (this.#oldest[ringIndexOf(side)] === end + 1) this.#oldest[ringIndexOf(side)] = later === end ? 0 : later + 1;
    this.#join(this.#earlier[end] as number, later);
  }

  #join(earlier: number, later: number): void {
    this.#later[earlier] = later;
    this.#earlier[later] = earlier;
  }

  /** Called only when no pair is free, so every pair is hashed again. */
  #grow(): void {
    const pairs = this.#end * 2;
    this.#sides = grown(this.#sides, pairs * 2);
    this.#earlier = grown(this.#earlier, pairs * 2);
    this.#later = grown(this.#later, pairs * 2);
    this.#chain = new Int32Array(pairs);
    this.#buckets = new Int32Array(pairs).fill(NO_PAIR);
    for (let pair = 0; pair < this.#end; pair++) this.#addToBucket(pair);
  }
}

/** Entities take the even places, and players the odd ones. */
function ringIndexOf(side: OwnerId): number {
  return side >= 0 ? side * 2 : -side * 2 - 1;
}
