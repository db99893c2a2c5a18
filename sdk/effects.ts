import type { ParticlesName } from "./declarations.ts";
import {
  checkEffect,
  checkEmitOptions,
  checkLight,
  checkParticlesName,
  type EffectFields,
  type EmitOptions,
  type Light,
} from "./effect-settings.ts";
import type { EntityRecord } from "./runtime/entity-record.ts";
import { assignedWhole } from "./runtime/read-only.ts";
import { session } from "./runtime/session.ts";

let declared: readonly string[] | undefined;

/**
 * Shows one burst of particles that mod.toml declares, to everyone who is near enough to see it.
 *
 * @example
 * emit("sparks", { position: entity.position });
 */
export function emit(particles: ParticlesName, options: EmitOptions): void {
  session().emit(["burst", checkParticlesName(particles, declaredParticles()), checkEmitOptions(options)]);
}

/** A copy, so that changing it does not change the entity's. */
export function lightOf(record: EntityRecord): Light | null {
  const light = record.field("light")?.value ?? record.archetype.light;
  return light ? assignedWhole(checkLight(light), "entity.light") : null;
}

export function setEffect(record: EntityRecord, name: keyof EffectFields, value: unknown): void {
  const { mod, sounds } = session().boot;
  const hasLight = record.archetype.light !== undefined;
  const field = checkEffect(name, value, { mod, sounds, particles: declaredParticles, hasLight });
  if (!record.mayWrite()) return;
  record.cacheField(name, field);
  session().emit(["effect", record.uid, name, field?.value || null]);
}

function declaredParticles(): readonly string[] {
  declared ??= session().ask("particleIds");
  return declared;
}
