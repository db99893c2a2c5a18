import { checkOneOf } from "../../../sdk/checks.ts";
import {
  checkEffect,
  checkEmitOptions,
  checkParticlesName,
  EFFECT_FIELDS,
  type EffectFields,
} from "../../../sdk/effect-settings.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { entityCommand } from "../../sandbox/commands/entity-commands.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import { type TickRate, tickRate } from "../../sandbox/rate.ts";
import { distanceFromCamera } from "../../world/camera-position.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { System, SystemContext } from "../system.ts";

/** From one mod to one player. Bursts have their own limit, so that they never use up that of messages and sounds. */
const BURSTS = { perSecond: 60, atOnce: 120 } as const;

/** Entities' lights, emitters and looping sounds, and bursts of particles. Peers do all the drawing and playing. */
export function effectSystem({ host, reset }: SystemContext): System {
  const { world, context } = host;
  const { table } = world;
  const burstRates = new Map<WorldPlayer, Map<HostedMod, TickRate>>();
  /** The entities on which a mod other than their spawner has set an effect. They can outlast that mod. */
  const withForeignEffects = new Set<number>();
  let hasStale = false;
  const { archetypes, mods } = context.content;
  const mayHaveLights =
    archetypes.some(({ light }) => light) || mods.some(({ script }) => maySetLight(script?.code ?? ""));

  const particleIds = ({ definition }: HostedMod): string[] => definition.particles?.map(({ id }) => id) ?? [];
  const isStopped = (id: string): boolean => !host.named(id)?.running;

  /** The mod that has set this effect on another's entity. */
  function foreignModOf(slot: number, name: keyof EffectFields): string | undefined {
    const mod = table.read(slot)[name]?.mod;
    return mod === host.mods[table.owner(slot)]?.id ? undefined : mod;
  }

  function removeEffectsOf(isGone: (mod: string) => boolean): void {
    hasStale = false;
    for (const slot of withForeignEffects) {
      for (const name of EFFECT_FIELDS) {
        const mod = foreignModOf(slot, name);
        if (mod !== undefined && isGone(mod)) world.setField(slot, name, null, HOST);
      }
    }
  }

  function mayBurst(mod: HostedMod, player: WorldPlayer): boolean {
    const rates = getOrCreate(burstRates, player, () => new Map());
    if (getOrCreate(rates, mod, () => tickRate(BURSTS.perSecond, BURSTS.atOnce))(world.tick)) return true;
    mod.log.warn(
      "too many bursts",
      `shows a player more than ${BURSTS.perSecond} bursts of particles a second, so some are dropped; for a steady stream, set entity.particles`,
    );
    return false;
  }

  return {
    queries: { particleIds },
    commands: {
      effect: entityCommand(({ mod }, slot, field, unchecked) => {
        const name = checkOneOf(field, "an effect", EFFECT_FIELDS);
        const value = checkEffect(name, unchecked, {
          mod: mod.id,
          sounds: mod.definition.sounds,
          particles: () => particleIds(mod),
          hasLight: table.archetype(slot).light !== undefined,
        });
        if (JSON.stringify(value) !== JSON.stringify(table.read(slot)[name]))
          world.setField(slot, name, value, mod.index);
      }),
      burst({ mod }, name, options) {
        const id = checkParticlesName(name, particleIds(mod));
        const notice = { type: "burst", mod: mod.id, id, ...checkEmitOptions(options) } as const;
        for (const player of world.players.present) {
          const isInView = distanceFromCamera(world, player, notice.position) <= context.rules.session.viewDistance;
          if (isInView && mayBurst(mod, player)) context.notifier.notify(player, notice);
        }
      },
    },
    start: () => removeEffectsOf((id) => isStopped(id) || reset.includes(id)),
    peerReset(player) {
      if (mayHaveLights) context.notifier.stateChanged(player, HOST, () => ({ type: "lights" }));
      for (const { id: mod, index, definition } of host.mods) {
        const effects = definition.particles;
        if (effects) context.notifier.stateChanged(player, index, () => ({ type: "particles", mod, effects }));
      }
    },
    playerLeft: (player) => void burstRates.delete(player),
    fieldChanged(slot, name) {
      const mod = name === "light" || name === "particles" || name === "sound" ? foreignModOf(slot, name) : undefined;
      if (mod === undefined) return;
      withForeignEffects.add(slot);
      // An object comes back with its level as it left, although the mod may have stopped since.
      hasStale ||= isStopped(mod);
    },
    despawned: (slot) => void withForeignEffects.delete(slot),
    tick() {
      if (hasStale) removeEffectsOf(isStopped);
    },
    modDisabled: () => removeEffectsOf(isStopped),
  };
}

/**
 * Without a GPU, shaders for lights slow every frame, so a page has them only if a light can come. If a script hides that,
 * the first light costs such a page one stall. A view's `{ light: color }` does not count, since the page has the views.
 */
function maySetLight(code: string): boolean {
  return (code.includes("defineMapObject") ? /\.light\b|\blight: \{/ : /\blight\b/).test(code);
}
