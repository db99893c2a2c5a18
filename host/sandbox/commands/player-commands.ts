import { checkCamera } from "../../../sdk/camera-settings.ts";
import {
  checkColor,
  checkDeclaredFile,
  checkInteger,
  checkNumber,
  checkOneOf,
  checkText,
  checkVector,
} from "../../../sdk/checks.ts";
import { type Animation, FIELD_CHECKS } from "../../../sdk/fields.ts";
import { SETTING_NAMES, type SettingName, type SettingValue, TAKES_AUTHORITY } from "../../../sdk/player-settings.ts";
import { MAX_PLAYER_SPEED, MAX_SAY_LENGTH } from "../../../sdk/rules.ts";
import { distanceFromCamera } from "../../world/camera-position.ts";
import { Flag } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { Commands, Commit } from "../hosted-mod.ts";

/** In metres. Further away a sound would be too faint to hear, so it is not sent. */
const MAX_SOUND_METRES = 80;

/** The commands that need the right to move a player. */
export const MOVING_COMMANDS: ReadonlySet<unknown> = new Set(["teleport", "push", "player", "sit", "stand"]);

export const PLAYER_COMMANDS: Commands<"teleport" | "push" | "player" | "say" | "sound"> = {
  teleport(commit, number, position, yaw) {
    const { world } = commit.mod;
    const player = movable(commit, number);
    if (!player) return;
    let turn = yaw === null ? null : checkNumber(yaw, "yaw", -1e6, 1e6);
    if (position === null) turn = world.players.respawn(player);
    else world.players.teleport(player, checkVector(position, "position"), turn);
    commit.teleported.set(player, turn ?? commit.teleported.get(player) ?? null);
  },

  push(commit, number, velocity) {
    const player = movable(commit, number);
    if (player) commit.mod.world.players.push(player, checkVector(velocity, "the push", 100));
  },

  player(commit, number, setting, value) {
    const name = checkOneOf(setting, "a player's setting", SETTING_NAMES);
    const player = value === null || !TAKES_AUTHORITY[name] ? presentPlayer(commit, number) : movable(commit, number);
    const { world, index } = commit.mod;
    if (player && (player.settings.all(name).get(index) ?? null) !== value) {
      world.players.set(player, index, name, value === null ? null : checkSetting(commit, name, value));
    } else if (!player && name === "body" && value !== null) {
      // The player left before the mod heard of it, and a body goes with its player.
      world.despawn(world.table.slotOf(checkSetting(commit, name, value) as number) as number, index);
    }
  },

  say(commit, number, text) {
    const { mod } = commit;
    const notice = { type: "say", mod: mod.id, text: checkText(text, "what is said", MAX_SAY_LENGTH) } as const;
    for (const player of audience(commit, number)) mod.notify(player, notice);
  },

  sound(commit, number, path, place, volume) {
    const { mod } = commit;
    const position = place === null ? null : checkVector(place, "position");
    const file = checkDeclaredFile(path, "sounds", mod.definition.sounds);
    const loudness = checkNumber(volume, "volume", 0, 1);
    const notice = { type: "sound", mod: mod.id, path: file, position, volume: loudness } as const;
    for (const player of audience(commit, number)) {
      if (!position || distanceFromCamera(mod.world, player, position) <= MAX_SOUND_METRES) mod.notify(player, notice);
    }
  },
};

/** Undefined once the player has left. */
export function presentPlayer({ mod }: Commit, number: unknown): WorldPlayer | undefined {
  const player = mod.world.players.byNumber(checkInteger(number, "a player", 0, 2 ** 31));
  return player?.character ? player : undefined;
}

export function movable(commit: Commit, number: unknown): WorldPlayer | undefined {
  const player = presentPlayer(commit, number);
  if (player && !commit.movable.has(player.number)) throw new Error("it may not move that player now");
  return player;
}

function audience(commit: Commit, number: unknown): Iterable<WorldPlayer> {
  if (number === -1) return commit.mod.world.players.present;
  const player = presentPlayer(commit, number);
  return player ? [player] : [];
}

function checkSetting({ mod }: Commit, name: SettingName, value: unknown): SettingValue<SettingName> {
  if (name === "speed") return checkNumber(value, "speed", 0, MAX_PLAYER_SPEED);
  if (name === "spawnPoint") return checkVector(value, "spawnPoint");
  if (name === "color") return checkColor(value);
  if (name === "camera") return checkCamera(value);
  if (name === "animation") return { ...(FIELD_CHECKS.animation(value) as Animation), tick: mod.world.tick };
  if (name === "frozen") {
    if (value === true) return value;
    throw new TypeError("frozen must be true or null");
  }
  const { table } = mod.world;
  const uid = checkInteger(value, "a body", 1, 2 ** 53);
  const slot = table.slotOf(uid);
  if (slot !== undefined && mod.entities.has(slot) && !table.has(slot, Flag.worn)) return uid;
  throw new Error("a body must be a live entity of the mod's own that no other player wears");
}
