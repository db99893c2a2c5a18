import { SCALE, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import type { Attachment } from "../../sdk/fields.ts";
import { MAX_ATTACHMENT_DEPTH } from "../../sdk/rules.ts";
import { combine, ONE, readVec3, rotationOfYaw, scaleAxes, vec } from "../../sdk/vectors.ts";
import { TRANSFORM_CHANGES } from "./changes.ts";
import { HOST } from "./entity-table.ts";
import type { WorldCore } from "./world-core.ts";

/** An entity's uid or a player's id. */
type Holder = Attachment["to"];

/** Keeps attached entities where their holders are. */
export class Attachments {
  readonly #world: WorldCore;
  readonly #held = new Map<Holder, Set<number>>();
  /** How many are attached to entities. Those attached to players are moved when the player moves. */
  #onEntities = 0;

  constructor(world: WorldCore) {
    this.#world = world;
  }

  /** Whether the holder exists, and the chain of attachments stays short and has no cycle. */
  allows(slot: number, holder: Holder): boolean {
    const { table } = this.#world;
    let next: Holder | undefined = holder;
    for (let depth = this.#height(slot); next !== undefined; depth++) {
      if (depth >= MAX_ATTACHMENT_DEPTH) return false;
      if (typeof next === "string") return this.#world.players.byId(next)?.character != null;
      const above = table.liveSlotOf(next);
      if (above === undefined || above === slot) return false;
      next = table.read(above).attachment?.to;
    }
    return true;
  }

  changed(slot: number, before: Attachment | null, now: Attachment | null): void {
    const siblings = before && this.#held.get(before.to);
    if (before && siblings?.delete(slot) && siblings.size === 0) this.#held.delete(before.to);
    this.#onEntities += Number(typeof now?.to === "number") - Number(typeof before?.to === "number");
    if (!now) return;
    this.#held.set(now.to, (this.#held.get(now.to) ?? new Set<number>()).add(slot));
    this.#place(slot, now);
  }

  /** Detaches all that the holder holds. Those entities stay where they are. */
  dropAll(holder: Holder): void {
    for (const slot of [...(this.#held.get(holder) ?? [])]) this.#world.setField(slot, "attachment", null, HOST);
  }

  follow(holder: Holder): void {
    const held = this.#held.get(holder);
    if (held) for (const slot of held) this.#place(slot, this.#world.table.read(slot).attachment as Attachment);
  }

  tick(): void {
    if (this.#onEntities === 0) return;
    const { table } = this.#world;
    const { slots } = table.changes;
    // `follow` appends to the list, but has already handled what it appends.
    for (let index = 0, count = slots.length; index < count; index++) {
      const slot = slots[index] as number;
      if (table.changes.of(slot) & TRANSFORM_CHANGES) this.follow(table.uid(slot));
    }
  }

  #place(slot: number, { to, offset, rotation }: Attachment): void {
    const { table } = this.#world;
    const player = typeof to === "string" ? this.#world.players.byId(to) : undefined;
    const holder = typeof to === "number" ? table.slotOf(to) : undefined;
    if (!player && holder === undefined) return;
    const origin = player?.position ?? table.position(holder as number);
    const turn = player ? rotationOfYaw(player.yaw) : table.rotation(holder as number);
    const scale = player ? ONE : readVec3(table.transforms, (holder as number) * TRANSFORM_SIZE + SCALE);
    this.#world.pose(slot, vec.add(origin, vec.rotate(scaleAxes(offset, scale), turn)), combine(turn, rotation));
    this.follow(table.uid(slot));
  }

  #height(slot: number): number {
    let height = 0;
    for (const held of this.#held.get(this.#world.table.uid(slot)) ?? [])
      height = Math.max(height, 1 + this.#height(held));
    return height;
  }
}
