import { scaleAxes, type Vec3, vec } from "../../sdk/vectors.ts";
import type { OwnState } from "../wire/packet.ts";
import { type Pose, poseOf, transformOf } from "./interpolation.ts";
import type { MirroredEntity } from "./read-fields.ts";

/** In metres. A seat that the mirror has further than this from the rider is not being sent as it moves. */
const OUT_OF_DATE = 1;

/** Where a rider's feet are, on a seat with this pose. */
export function feetOnSeat(pose: Pose, offset: Vec3): Vec3 {
  const { position, rotation, scale } = transformOf(pose);
  return vec.add(position, vec.rotate(scaleAxes(offset, scale), rotation));
}

/** Where to draw the peer's own player, so that they are still on their seat as it is drawn. Null if that is wrong. */
export function ownFeetOnSeat(
  { seat, position }: OwnState,
  { entity, pose }: { readonly entity: MirroredEntity; readonly pose: Pose },
): Vec3 | null {
  if (!seat || vec.distance(feetOnSeat(poseOf(entity), seat.offset), position) > OUT_OF_DATE) return null;
  return feetOnSeat(pose, seat.offset);
}
