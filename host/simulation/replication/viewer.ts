import { type Vec3, ZERO } from "../../../sdk/vectors.ts";
import { squareKey } from "../../physics/grid.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { type OwnState, Section, writeOwnState } from "../../wire/packet.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import { crosshairLift, findPressTarget } from "../../world/presses.ts";
import type { World } from "../../world/world.ts";
import { type Area, beyondSquare, type Cell, gridIndex } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { LinkShares } from "./link-shares.ts";
import { NearList } from "./near-list.ts";
import { Outbox } from "./outbox.ts";
import { WaitingCells } from "./waiting-cells.ts";

/** The view is recomputed each time its middle has moved this far, so it reaches this much further. */
const SLACK_METRES = 4;
/** An area is kept until it is this much further away still, so that walking to and fro resends nothing. */
const KEPT_METRES = 24;

/** A peer that is not "live" is sent nothing. What is said meanwhile is kept for one that is "paused". */
export type Delivery = "live" | "paused" | "hidden";

/** What one peer has been sent, and what waits for its next packet. */
export class Viewer {
  readonly peer: number;
  readonly player: WorldPlayer;
  readonly areas = new Set<Area>();
  readonly waiting = new WaitingCells();
  /** The cells that it follows and that have changes in this send. */
  readonly changedCells: Cell[] = [];
  readonly near: NearList;
  readonly outbox = new Outbox();
  readonly shares = new LinkShares();
  moversInView = 0;
  /** False until it has had a reset, and while it is not live. */
  inSync = false;
  delivery: Delivery = "live";
  /** The cells in view at the last reset that have not been sent yet. Null once the peer is told that all have. */
  firstView: Set<Cell> | null = null;

  readonly #world: World;
  #anchor: Vec3 | null = null;
  /** Whether the view was away from the body when it was last checked. */
  #wasRemote = false;
  /** The mod whose camera has made the latest move of the view, or `HOST`. */
  #mover: number = HOST;
  #ownState: OwnState | null = null;
  #focus = { uid: 0, lift: 0, position: null as Vec3 | null, yaw: 0, pitch: 0, physics: -1, isThird: false };

  constructor(peer: number, player: WorldPlayer, context: SendContext) {
    this.near = new NearList(this, context);
    this.#world = context.world;
    this.peer = peer;
    this.player = player;
  }

  /** The snapshots of what a mod's camera brings into view are sent on that mod's share, whoever's entities they show. */
  see(area: Area): void {
    const mover = this.inSync && area.key >= 0 ? this.#mover : HOST;
    this.areas.add(area);
    area.viewers.add(this);
    for (const cell of area.cells) {
      this.waitFor(cell, false, mover === HOST ? cell.payer : mover);
      if (!this.inSync) this.firstView?.add(cell);
    }
  }

  loseSightOf(area: Area): void {
    this.areas.delete(area);
    area.viewers.delete(this);
    for (const cell of area.cells) {
      cell.viewers.delete(this);
      this.#endWait(cell);
    }
  }

  waitFor(cell: Cell, isHeld: boolean, payer = cell.payer): void {
    cell.viewers.delete(this);
    this.waiting.add({ cell, payer, due: this.#world.tick + this.distanceTo(cell.area), isHeld });
  }

  /** Call when the cell's snapshot is sent. */
  follow(cell: Cell): void {
    this.#endWait(cell);
    cell.viewers.add(this);
  }

  #endWait(cell: Cell): void {
    this.waiting.remove(cell);
    this.firstView?.delete(cell);
  }

  /** Resets the viewer as if it had been sent nothing. Call once it has no areas. */
  forget(): void {
    this.near.forget();
    this.outbox.forgetShown();
    this.inSync = false;
    this.#anchor = null;
    this.#ownState = null;
  }

  distanceTo(area: Area): number {
    const [x, , z] = this.player.viewpoint;
    return area.distanceTo(x, z);
  }

  /** The keys of the squares in view, or null if the view has not moved far enough to change them. */
  movedView(viewDistance: number): Set<number> | null {
    const { viewpoint, remoteView, viewPayer } = this.player;
    const [x, , z] = viewpoint;
    this.#mover = remoteView || this.#wasRemote ? viewPayer : HOST;
    this.#wasRemote = remoteView !== null;
    if (this.#anchor && Math.hypot(x - this.#anchor[0], z - this.#anchor[2]) <= SLACK_METRES) return null;
    this.#anchor = viewpoint;
    const reach = viewDistance + SLACK_METRES;
    const keys = new Set<number>();
    for (let column = gridIndex(x - reach); column <= gridIndex(x + reach); column++) {
      const ahead = Math.sqrt(Math.max(0, reach ** 2 - beyondSquare(x, column) ** 2));
      for (let row = gridIndex(z - ahead); row <= gridIndex(z + ahead); row++) keys.add(squareKey(column, row));
    }
    return keys;
  }

  /** Whether a square that is out of view is far enough away to drop. */
  hasLeft(area: Area, viewDistance: number): boolean {
    return this.distanceTo(area) > viewDistance + SLACK_METRES + KEPT_METRES;
  }

  /** Writes nothing if the state is unchanged since it was last sent. */
  writeOwnState(out: ByteWriter, world: World): void {
    const { sequence, position, speed, turned, seat, character, isFrozen } = this.player;
    const { uid: focus, lift } = this.#findFocus(world);
    const { table } = world;
    const { pushed, passing = [] } = character ?? {};
    const state = {
      sequence,
      position,
      speed,
      velocity: character?.velocity ?? position,
      grounded: character?.grounded ?? false,
      focus: seat ? 0 : focus,
      lift,
      frozen: isFrozen,
      drift: character?.drift === ZERO ? undefined : character?.drift,
      turned,
      seat: seat ? { uid: table.uid(seat.slot), offset: seat.offset } : undefined,
      pushed: pushed ? { key: table.uid(pushed.key), give: pushed.give } : undefined,
      passing: passing.length > 0 ? passing.map((slot) => table.uid(slot)) : undefined,
    };
    if (this.#ownState && isSameState(state, this.#ownState)) return;
    this.#ownState = state;
    out.u8(Section.self);
    writeOwnState(out, state);
  }

  #findFocus(world: World): { readonly uid: number; readonly lift: number } {
    const { player } = this;
    const { position, yaw, pitch } = player;
    const last = this.#focus;
    const [physics, isThird] = [world.physics.version, player.setting("camera")?.mode === "third"];
    const hasMoved = last.position !== position || last.yaw !== yaw || last.pitch !== pitch;
    if (hasMoved || last.physics !== physics || last.isThird !== isThird) {
      const target = player.seat ? null : findPressTarget(world, player);
      const [uid, lift] = [target ? world.table.uid(target.slot) : 0, crosshairLift(world, player)];
      this.#focus = { uid, lift, position, yaw, pitch, physics, isThird };
    }
    return this.#focus;
  }
}

function isSameState(a: OwnState, b: OwnState): boolean {
  return (
    a.sequence === b.sequence &&
    a.speed === b.speed &&
    a.grounded === b.grounded &&
    a.focus === b.focus &&
    a.lift === b.lift &&
    a.frozen === b.frozen &&
    a.drift === b.drift &&
    a.turned === b.turned &&
    a.seat?.uid === b.seat?.uid &&
    a.seat?.offset === b.seat?.offset &&
    a.passing?.join() === b.passing?.join() &&
    a.position.every((part, axis) => part === b.position[axis] && a.velocity[axis] === b.velocity[axis])
  );
}
