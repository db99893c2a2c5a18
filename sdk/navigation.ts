import { PATH_UNITS } from "./abi.ts";
import { checkKeys, checkNumber, checkVector, describe } from "./checks.ts";
import { WALK_SPEED } from "./fields.ts";
import { PATH_RADIUS } from "./rules.ts";
import type { EntityRecord } from "./runtime/entity-record.ts";
import { perCall, session } from "./runtime/session.ts";
import { type Vec3, ZERO } from "./vectors.ts";

const searches = perCall(() => ({ count: 0 }));

/**
 * Finds a way on foot round walls. Returns its corners on the ground, with both ends, or null if there is none. It can take
 * half a second to notice a change to a solid. `radius` is half the walker's width: 0.3 m by default, and at most 2. It throws
 * if the search would be too long, and in `on_before`, in a promise and while the script loads.
 *
 * One call builds only so much of the mesh. A long way through a new place can therefore throw an error named
 * `"NotReadyError"`. Ask again in a later tick: each try within 30 s of the last gets further.
 *
 * @example
 * const corners = findPath(guard.position, [20, 0, 8], { radius: 0.5 });
 * if (!corners) guard.label = "Shut in";
 */
export function findPath(from: Vec3, to: Vec3, options: { radius?: number } = {}): Vec3[] | null {
  const { radius = PATH_RADIUS.usual } = checkKeys(options, "the options", ["radius"]);
  const ends = [checkVector(from, "from"), checkVector(to, "to")] as const;
  const size = checkNumber(radius, "radius", 0, PATH_RADIUS.most);
  if (session().phase !== "hook") {
    throw new Error(
      "findPath cannot be used in on_before, in a promise or while the script loads; call it in another hook, and keep the result",
    );
  }
  const isFirst = searches().count++ === 0;
  if (isFirst) session().emit(["keepTiles"]);
  const found = session().ask("findPath", ...ends, size, isFirst);
  if (found === "not-ready") {
    const message =
      "findPath needs more new tiles of the mesh than one call may build; those built so far are kept for 30 s, so catch this error and ask again in a later tick, or use navigateTo";
    throw Object.assign(new Error(message), { name: "NotReadyError" });
  }
  if (!found) return null;
  const [start, between, end] = found;
  const metres = (at: number): number => (between[at] as number) / PATH_UNITS;
  const corners = [start];
  for (let at = 0; at < between.length; at += 3) corners.push([metres(at), metres(at + 1), metres(at + 2)]);
  corners.push(end);
  return corners;
}

/** The work of `Entity.navigateTo`. `target` is the uid or the id of `destination`, unless that is a point. */
export function navigate(
  record: EntityRecord,
  destination: unknown,
  target: number | string | undefined,
  options: unknown,
): void {
  const { speed = WALK_SPEED.usual } = checkKeys(options, "the options", ["speed"]);
  if (target === undefined && !Array.isArray(destination))
    throw new TypeError(
      `navigateTo needs a point such as [4, 0, 2], an entity or a player, not ${describe(destination)}`,
    );
  const to = target === undefined ? checkVector(destination, "the destination") : ZERO;
  const now = record.field("journey");
  // Scripts often repeat the order in every tick, which then sends nothing to the host.
  const isSame =
    now?.navigate && now.target === target && now.speed === speed && now.to.every((part, axis) => part === to[axis]);
  if (isSame) record.mayWrite();
  else record.setField("journey", { to, speed, face: true, walk: true, navigate: true, target });
}
