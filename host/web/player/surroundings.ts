import { type Vec3, vec, yawOf, ZERO } from "../../../sdk/vectors.ts";
import type { Subject, Surroundings, View } from "../../page/view.ts";
import { transformOf } from "../../peer/interpolation.ts";
import type { Mirror } from "../../peer/mirror.ts";
import type { Prediction } from "../../peer/prediction.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import { above } from "../../physics/crosshair.ts";
import { type EntityRenderer, worldBoundsOf } from "../render/entity-renderer.ts";

interface Sources {
  readonly mirror: Mirror;
  readonly entityRenderer: EntityRenderer;
  readonly walker: { readonly prediction: Prediction | null };
  readonly playerId: string;
  readonly feet: Vec3;
}

/** Valid for one frame, once its entities have their poses. */
export function surroundingsOf({ mirror, entityRenderer, walker, playerId, feet }: Sources, own: View): Surroundings {
  const { prediction } = walker;
  const clearancePast = (uid: number | undefined): Subject["clearance"] =>
    prediction &&
    ((origin, direction, most) => prediction.cast(origin, direction, most, (met) => met !== uid)?.distance ?? most);

  function subject(key: number | string = playerId): Subject | undefined {
    const player = typeof key === "string" ? mirror.players.get(key) : undefined;
    const seat = (key === playerId ? mirror.own : player)?.seat?.uid;
    const drawn = entityRenderer.all.get(typeof key === "number" ? key : (player?.entity ?? 0));
    if (key === playerId) {
      const yaw = seat !== undefined && drawn ? yawOf(transformOf(drawn.pose).rotation) : own.yaw;
      return { position: feet, center: own.position, yaw, clearance: clearancePast(seat) };
    }
    if (!drawn) return undefined;
    const { position, rotation } = transformOf(drawn.pose);
    const yaw = vec.rotate([0, 1, 0], rotation)[1] > 0.5 ? yawOf(rotation) : null;
    if (!player)
      return {
        position,
        center: worldBoundsOf(drawn).center.toArray(),
        yaw,
        clearance: clearancePast(drawn.entity.uid),
      };
    const standing = vec.sub(position, drawn.entity.attachment?.offset ?? ZERO);
    return { position: standing, center: above(standing, CHARACTER.eyeHeight), yaw, clearance: clearancePast(seat) };
  }

  return { own, subject, keepSolidsWithin: (metres) => prediction?.keepSolidsWithin(metres) };
}
