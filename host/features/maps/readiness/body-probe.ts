import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import { toVector, UPRIGHT } from "../../../physics/convert.ts";
import { SharedShape } from "../../../physics/shapes.ts";

/** A little less than a character's radius, because the navmesh comes this near to a wall. */
const RADIUS = 0.24;
const HALF_SPINE = (CHARACTER.height - CHARACTER.stepHeight) / 2 - RADIUS;
const MIDDLE: Vec3 = [0, (CHARACTER.height + CHARACTER.stepHeight) / 2, 0];

/** Tests a character's body, from step height upwards, against one shape. The caller must call `free`. */
export class BodyProbe {
  readonly #body = new SharedShape(new RAPIER.Capsule(HALF_SPINE, RADIUS));
  readonly #shape: SharedShape;

  /** For a surface, `corners` lists triangles. For a hull, it lists the points to enclose. */
  constructor(corners: Float32Array, kind: "surface" | "hull") {
    const indices = new Uint32Array(corners.length / 3).map((_, at) => at);
    const hull = kind === "hull" ? new RAPIER.ConvexPolyhedron(corners) : undefined;
    const raw = hull?.intoRaw();
    this.#shape = hull && raw ? new SharedShape(hull, raw) : new SharedShape(new RAPIER.TriMesh(corners, indices));
  }

  overlaps(feet: Vec3): boolean {
    return this.#shape.intersectsShape(toVector(ZERO), UPRIGHT, this.#body, toVector(vec.add(feet, MIDDLE)), UPRIGHT);
  }

  passes(from: Vec3, to: Vec3): boolean {
    const [still, start, way] = [toVector(ZERO), toVector(vec.add(from, MIDDLE)), toVector(vec.sub(to, from))];
    return !this.#shape.castShape(still, UPRIGHT, still, this.#body, start, UPRIGHT, way, 0, 1, true);
  }

  /** Whether the straight line between two points misses the shape. */
  sees(from: Vec3, to: Vec3): boolean {
    const ray = new RAPIER.Ray(toVector(from), toVector(vec.sub(to, from)));
    return vec.distance(from, to) === 0 || !this.#shape.intersectsRay(ray, toVector(ZERO), UPRIGHT, 1);
  }

  free(): void {
    this.#body.free();
    this.#shape.free();
  }
}
