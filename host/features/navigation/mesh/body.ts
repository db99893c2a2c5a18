import { ONE, vec } from "../../../../sdk/vectors.ts";
import { halfAround } from "../../../physics/extent.ts";
import { axesOf } from "../../../physics/layout.ts";
import type { World } from "../../../world/world.ts";
import { type Squares, squaresNear } from "./squares.ts";

/** In metres. A larger body counts as this large, which bounds the number of squares that list it. */
const LARGEST_HALF = 32;

/** The room that something takes on the ground: a rectangle that may be turned, with a rounded rim. A circle is all rim. */
export class Body {
  /** -1 for a player. */
  slot = -1;
  // Here and in the other classes of this feature, a field that will hold fractions begins as 0.5. V8 lays a class out by the
  // first values, and would rebuild its instances and discard optimised code when a whole number became a fraction.
  x = 0.5;
  z = 0.5;
  feet = 0.5;
  top = 0.5;
  halfX = 0;
  halfZ = 0;
  rim = 0.5;
  /** The direction of the rectangle's own x. */
  cos = 1;
  sin = 0;
  /** No part of it is further than this from its middle. */
  reach = 0.5;
  isWalker = false;
  squares: Squares = [0, 0, -1, -1];
  /** Set by `gapTo`: the direction from the point to the body. */
  towardsX = 0.5;
  towardsZ = 0.5;

  /** Takes the entity's place and size. A walker is a circle of its own width. `squares` is kept unless it differs. */
  follow(world: World, slot: number, isWalker: boolean): this {
    const { min, max } = world.boundsAt(slot);
    const position = world.table.position(slot);
    this.slot = slot;
    this.isWalker = isWalker;
    if (isWalker) {
      this.setCircle(position[0], position[1] + min[1], position[2], Math.max(max[0], -min[0]), max[1] - min[1]);
    } else {
      const rotation = world.table.rotation(slot);
      const [x, y, z] = vec.add(position, vec.rotate(vec.lerp(min, max, 0.5), rotation));
      const axes = axesOf(rotation, ONE);
      const own = vec.scale(vec.sub(max, min), 0.5);
      const isUpright = Math.abs(axes[1][1]) > 0.999;
      const half = isUpright ? own : halfAround(axes, own);
      this.setCircle(x, y - half[1], z, 0, 2 * half[1]);
      this.cos = isUpright ? axes[0][0] : 1;
      this.sin = isUpright ? axes[0][2] : 0;
      this.halfX = Math.min(LARGEST_HALF, half[0]);
      this.halfZ = Math.min(LARGEST_HALF, half[2]);
      this.reach = Math.hypot(this.halfX, this.halfZ);
    }
    const { x, z, reach } = this;
    const squares = squaresNear([x - reach, z - reach, x + reach, z + reach]);
    if (squares.some((value, at) => value !== this.squares[at])) this.squares = squares;
    return this;
  }

  setCircle(x: number, feet: number, z: number, radius: number, height: number): this {
    this.x = x;
    this.z = z;
    this.feet = feet;
    this.top = feet + height;
    this.halfX = this.halfZ = 0;
    this.rim = this.reach = Math.min(LARGEST_HALF, radius);
    return this;
  }

  /** The distance from a point to its outline, which is negative inside. */
  gapTo(x: number, z: number): number {
    const { cos, sin } = this;
    const along = (this.x - x) * cos + (this.z - z) * sin;
    const across = (this.z - z) * cos - (this.x - x) * sin;
    const outX = Math.abs(along) - this.halfX;
    const outZ = Math.abs(across) - this.halfZ;
    const isInside = outX <= 0 && outZ <= 0;
    const partX = (isInside ? Number(outX >= outZ) : Math.max(0, outX)) * (along < 0 ? -1 : 1);
    const partZ = (isInside ? Number(outX < outZ) : Math.max(0, outZ)) * (across < 0 ? -1 : 1);
    const length = Math.sqrt(partX * partX + partZ * partZ);
    this.towardsX = (partX * cos - partZ * sin) / length;
    this.towardsZ = (partX * sin + partZ * cos) / length;
    return (isInside ? Math.max(outX, outZ) : length) - this.rim;
  }

  /** Half its width, for someone who looks in this direction. */
  halfWidthFrom(x: number, z: number): number {
    const { cos, sin } = this;
    return this.rim + Math.abs(x * sin - z * cos) * this.halfX + Math.abs(x * cos + z * sin) * this.halfZ;
  }
}
