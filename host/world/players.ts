import { SCALE } from "../../sdk/abi.ts";
import type { SettingName, SettingValue } from "../../sdk/player-settings.ts";
import { MAX_PLAYER_SPEED } from "../../sdk/rules.ts";
import { ONE, readVec3, rotationOfYaw, scaleAxes, UNTURNED, type Vec3, vec, yawOf } from "../../sdk/vectors.ts";
import type { Place } from "../content/content.ts";
import { Character } from "../physics/character.ts";
import { STAND } from "../physics/character-size.ts";
import type { Solids } from "../physics/character-solids.ts";
import { ownerIdOfPlayer } from "../physics/owner-id.ts";
import { wrapAngle } from "../wire/peer-messages.ts";
import { Change, TRANSFORM_CHANGES } from "./changes.ts";
import { FIRST_AVATAR_UID, Flag, HOST } from "./entity-table.ts";
import { type Seat, WorldPlayer } from "./player.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/** The most absent players to remember. Those gone longest are forgotten: they keep their id, and start at the spawn. */
const MAX_REMEMBERED = 10_000;

/** Testing one place for a player takes about three queries. */
const COST_OF_TRY = 3 * COST.query;

/** The players: their characters, what mods have set on them, and the entities that stand for them. */
export class Players {
  /** In the order of joining. */
  readonly present = new Set<WorldPlayer>();
  /** The players whose name, colour, body, animation, seat or presence has changed since the roster was last sent, and by whom. */
  readonly rosterChanges = new Map<WorldPlayer, number>();
  /** The players on whom a mod has set a camera. One stays here until the cameras' system has seen the last go. */
  readonly withCameras = new Set<WorldPlayer>();
  /** The slots that were sat on, so that any other entity's despawn costs one lookup. */
  readonly seats = new Set<number>();
  /** The players who have changed in any way since the last checkpoint. */
  readonly unsaved = new Set<WorldPlayer>();
  /** The slots of the entities whose walk ended in this tick, perhaps after a last step. */
  readonly endedWalks = new Set<number>();
  /** Is told when a solid begins to pass through a player, because there is no room to push them into. */
  onSqueeze: (player: WorldPlayer, slot: number) => void = () => {};
  /** Rises when someone comes or goes. */
  version = 0;
  nextNumber = 0;

  readonly #world: WorldCore;
  readonly #byId = new Map<string, WorldPlayer>();
  readonly #byNumber = new Map<number, WorldPlayer>();
  #nextAvatarUid = FIRST_AVATAR_UID;

  constructor(world: WorldCore) {
    this.#world = world;
  }

  byId(id: string): WorldPlayer | undefined {
    return this.#byId.get(id);
  }

  byNumber(number: number): WorldPlayer | undefined {
    return this.#byNumber.get(number);
  }

  remember(player: WorldPlayer): WorldPlayer {
    this.#byId.delete(player.id);
    this.#byId.set(player.id, player);
    this.#byNumber.set(player.number, player);
    this.nextNumber = Math.max(this.nextNumber, player.number + 1);
    return player;
  }

  join(id: string, name: string): WorldPlayer {
    const player = this.remember(this.#byId.get(id) ?? this.#newcomer(id, name));
    player.name = name;
    player.character = new Character(this.#world.physics, player.number, player.lastPosition);
    player.settledAt = -1;
    this.present.add(player);
    this.version++;
    this.#updateBody(player, HOST);
    return player;
  }

  leave(player: WorldPlayer): void {
    const world = this.#world;
    this.stand(player);
    world.contacts.close(ownerIdOfPlayer(player.number));
    player.lastPosition = player.position;
    player.character?.remove();
    player.character = null;
    player.forgetInput();
    this.present.delete(player);
    this.version++;
    for (const mod of player.settings.mods()) this.clearMod(player, mod);
    player.remoteView = null;
    player.ui.clear();
    this.#updateBody(player, HOST);
    world.attachments.dropAll(player.id);
    this.remember(player);
    this.#forgetOldest();
  }

  teleport(player: WorldPlayer, position: Vec3, yaw: number | null): void {
    this.#leaveSeat(player);
    player.character?.place(position);
    player.settledAt = -1;
    if (yaw !== null) player.yaw = yaw;
    this.#placeEntities(player);
  }

  /** Puts the player on the entity, with their feet at `offset` in its space. They keep their heading. */
  sit(player: WorldPlayer, slot: number, offset: Vec3, mod: number): void {
    player.seat = { slot, offset, mod, yaw: yawOf(this.#world.table.rotation(slot)) };
    player.character?.sitAt(this.#placeOf(player.seat));
    player.settledAt = -1;
    this.seats.add(slot);
    this.rosterChanges.set(player, mod);
    this.#placeEntities(player);
  }

  /** Takes a seated player to the nearest free place. */
  stand(player: WorldPlayer): void {
    const { seat, character } = player;
    if (!seat || !character) return;
    const { tick, workload } = this.#world;
    // A mod can seat and stand a player in a loop. After the first time, the step takes them out of any solid.
    if (player.steppedAsideAt !== tick)
      character.stepAside(seat.slot, seat.yaw, () => workload.add(seat.mod, COST_OF_TRY));
    player.steppedAsideAt = tick;
    this.teleport(player, character.position, null);
  }

  /** Teleports a player to their own spawn point, or else to one of the map's. Returns their new yaw, if any. */
  respawn(player: WorldPlayer): number | null {
    const own = player.setting("spawnPoint");
    const { position, yaw } = own ? { position: own, yaw: null } : this.#freeSpawn(player.number);
    this.teleport(player, position, yaw);
    return yaw;
  }

  push(player: WorldPlayer, velocity: Vec3): void {
    const { character } = player;
    if (!character || player.seat) return;
    const total = vec.add(character.velocity, velocity);
    character.velocity = vec.scale(total, Math.min(1, 100 / vec.length(total)));
  }

  set<Name extends SettingName>(player: WorldPlayer, mod: number, name: Name, value: SettingValue<Name> | null): void {
    const { settings } = player;
    const oldBody = settings.all("body").get(mod);
    // One animation plays at a time, and the one that it replaces does not come back.
    if (name === "animation" && value !== null)
      for (const other of settings.all(name).keys()) settings.set(other, name, null);
    settings.set(mod, name, value);
    this.unsaved.add(player);
    if (name === "speed") {
      const speed = [...settings.all("speed").values()].reduce((product, factor) => product * factor, 1);
      player.speed = Math.min(MAX_PLAYER_SPEED, speed);
    } else if (name === "camera") this.withCameras.add(player);
    else if (name === "color" || name === "animation") this.rosterChanges.set(player, mod);
    else if (name === "body") {
      const worn = oldBody === undefined || oldBody === value ? undefined : this.#world.table.slotOf(oldBody);
      if (worn !== undefined) this.#world.despawn(worn, HOST);
      this.#updateBody(player, mod);
    }
  }

  /** Removes all that a mod has set on the player. */
  clearMod(player: WorldPlayer, mod: number): void {
    for (const name of Object.keys(player.settings.of(mod))) this.set(player, mod, name as SettingName, null);
  }

  bodyDespawned(slot: number): void {
    const uid = this.#world.table.uid(slot);
    for (const player of this.present) {
      for (const [mod, body] of player.settings.all("body")) {
        if (body !== uid) continue;
        player.settings.set(mod, "body", null);
        this.#updateBody(player, mod);
      }
    }
  }

  /** Call before the colliders settle. */
  prepare(): void {
    for (const { character, speed } of this.present) character?.prepare(speed);
  }

  /** Moves every character and finds its touches. A player who stands still in a still world costs nothing. */
  step(zeroTime = false): void {
    const { physics, contacts } = this.#world;
    for (const player of this.present) {
      const character = player.character as Character;
      // When the player was restored, queries could not yet see the platform under them.
      if (zeroTime && !player.seat) this.#resume(player, character);
      if (character.position[1] < physics.map.fallenBelow) {
        this.#world.listener.fell(player, this.respawn(player));
        // The ground at the spawn point exists only from the next step on.
        continue;
      }
      const { position: from } = character;
      const disturbed = player.settledAt !== physics.version || character.isUnsettled;
      player.settledAt = physics.version;
      let turn = 0;
      if (player.seat) turn = this.#followSeat(player, character, player.seat);
      // No time passes in a restore, so there is nothing to follow.
      else if (disturbed) turn = character.settle(this.#solidsOf(player), zeroTime ? 0 : 1);
      for (const wanted of zeroTime ? [] : player.walks()) {
        const walk = player.isFrozen ? STAND : wanted;
        const isActive = disturbed || !character.resting || walk.jump || walk.x !== 0 || walk.z !== 0;
        if (isActive && !player.seat) character.walk(walk, player.speed);
        // A pushed body gives way only in the next step, so a second move now would be wasted.
        if (character.isPushing) break;
      }
      // After the moves, whose headings cannot include this tick's turn.
      player.turn(turn);
      const moved = character.position !== from;
      if (moved || disturbed) contacts.updatePlayer(player, character, from);
      if (moved || player.yaw !== player.placedYaw) this.#placeEntities(player);
    }
    if (this.endedWalks.size > 0) this.endedWalks.clear();
  }

  #resume(player: WorldPlayer, character: Character): void {
    if (player.savedPassing) character.passing = player.savedPassing;
    player.savedPassing = null;
    character.place(character.position, character.velocity, character.grounded, character.drift);
  }

  #solidsOf(player: WorldPlayer): Solids {
    const { table, workload } = this.#world;
    return {
      motionOf: ({ key: slot }) => {
        const changes = table.changes.of(slot);
        if (changes & Change.spawned) return "still";
        if (this.#isWalking(slot)) return "walking";
        return changes & (TRANSFORM_CHANGES | Change.parts) ? "moving" : "still";
      },
      squeezed: ({ key }) => this.onSqueeze(player, key),
      searched: ({ key }) => workload.add(table.payer(key), COST_OF_TRY),
    };
  }

  /** What a walker carries counts as walking too. */
  #isWalking(slot: number): boolean {
    const { table } = this.#world;
    const { journey, attachment } = table.read(slot);
    const holder = typeof attachment?.to === "number" ? table.liveSlotOf(attachment.to) : undefined;
    return holder === undefined ? journey?.walk === true || this.endedWalks.has(slot) : this.#isWalking(holder);
  }

  /** Returns the angle by which the seat turns its rider. */
  #followSeat(player: WorldPlayer, character: Character, seat: Seat): number {
    const place = this.#placeOf(seat);
    if (vec.distance(place, character.position) > 0) character.sitAt(place);
    const yaw = yawOf(this.#world.table.rotation(seat.slot));
    // A turret that is turned to where its rider looks must not turn them further, or the two would spin for ever.
    const turn = Math.abs(wrapAngle(yaw - player.yaw)) > 1e-6 ? wrapAngle(yaw - seat.yaw) : 0;
    seat.yaw = yaw;
    return turn;
  }

  #placeOf({ slot, offset }: Seat): Vec3 {
    const { table } = this.#world;
    const scale = readVec3(table.transform(slot), SCALE);
    return vec.add(table.position(slot), vec.rotate(scaleAxes(offset, scale), table.rotation(slot)));
  }

  #leaveSeat(player: WorldPlayer): void {
    if (!player.seat) return;
    this.rosterChanges.set(player, player.seat.mod);
    player.seat = null;
    player.character?.standUp();
  }

  #newcomer(id: string, name: string): WorldPlayer {
    const { position, yaw } = this.#freeSpawn(this.nextNumber);
    return Object.assign(new WorldPlayer(this.nextNumber, id, name, position), { yaw });
  }

  /** Players take the map's spawn points in turn, and pass over those where someone else stands. */
  #freeSpawn(number: number): Place {
    const { spawns } = this.#world.map;
    const inTurn = [...spawns.slice(number % spawns.length), ...spawns.slice(0, number % spawns.length)];
    const others = [...this.present].filter((other) => other.number !== number);
    const isFree = ({ position }: Place) => others.every((other) => vec.distance(other.position, position) > 1);
    return inTurn.find(isFree) ?? (inTurn[0] as Place);
  }

  /** Has peers draw the latest body that a mod has given the player, or the avatar if there is none. */
  #updateBody(player: WorldPlayer, by: number): void {
    const world = this.#world;
    const { table } = world;
    const bodies = [...player.settings.all("body").values()].flatMap((uid) => table.slotOf(uid) ?? []);
    const shown = bodies.at(-1);
    for (const slot of bodies) {
      if (table.has(slot, Flag.covered) !== (slot !== shown)) table.changes.mark(slot, Change.audience);
      table.setFlag(slot, Flag.covered, slot !== shown);
      if (table.has(slot, Flag.worn)) continue;
      table.setFlag(slot, Flag.worn, true);
      const offset: Vec3 = [0, -world.lowestPoint(slot), 0];
      world.setField(slot, "attachment", { to: player.id, offset, rotation: UNTURNED }, HOST);
      world.noteTraits(slot);
    }
    const avatar = player.entity >= 0 && table.owner(player.entity) === HOST ? player.entity : undefined;
    const needsAvatar = shown === undefined && player.character !== null;
    if (avatar !== undefined && !needsAvatar) world.despawn(avatar, HOST);
    const transform = [...player.position, ...rotationOfYaw(player.yaw), ...ONE];
    player.entity =
      shown ?? (needsAvatar ? (avatar ?? world.spawn(world.avatar, HOST, transform, 0, this.#nextAvatarUid++)) : -1);
    this.rosterChanges.set(player, by);
    this.unsaved.add(player);
  }

  #placeEntities(player: WorldPlayer): void {
    const world = this.#world;
    if (player.entity >= 0 && world.table.owner(player.entity) === HOST) {
      world.pose(player.entity, player.position, rotationOfYaw(player.yaw));
    }
    player.placedYaw = player.yaw;
    world.attachments.follow(player.id);
    this.unsaved.add(player);
  }

  #forgetOldest(): void {
    if (this.#byId.size - this.present.size <= MAX_REMEMBERED) return;
    for (const player of this.#byId.values()) {
      if (player.character) continue;
      this.#byId.delete(player.id);
      this.#byNumber.delete(player.number);
      this.unsaved.add(player);
      return;
    }
  }
}
