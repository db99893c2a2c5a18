import { checkDeclaredFile, checkKeys, checkNumber, checkVector } from "./checks.ts";
import type { SoundName } from "./declarations.ts";
import { session } from "./runtime/session.ts";
import type { Vec3 } from "./vectors.ts";

/**
 * Where a sound comes from, and how loud it is.
 *
 * @example
 * playSound("pop.wav", { position: balloon.position, volume: 0.5 });
 */
export interface SoundOptions {
  /** Without a position, the sound is the same everywhere. */
  position?: Vec3;
  /** From 0 to 1, the default. */
  volume?: number;
}

/**
 * Plays a sound that mod.toml declares, for everyone near enough.
 *
 * @example
 * playSound("whistle.wav");
 */
export function playSound(sound: SoundName, options: SoundOptions = {}): void {
  emitSound(-1, sound, options);
}

export function emitSound(player: number, sound: unknown, options: unknown): void {
  const path = checkDeclaredFile(sound, "sounds", session().boot.sounds);
  const { position, volume = 1 } = checkKeys(options, "the options", ["position", "volume"]);
  const place = position === undefined ? null : checkVector(position, "position");
  session().emit(["sound", player, path, place, checkNumber(volume, "volume", 0, 1)]);
}
