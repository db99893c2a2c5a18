import type { PartInfo } from "./abi.ts";
import { checkNumber, checkText } from "./checks.ts";
import type { EntityRecord } from "./runtime/entity-record.ts";
import { session } from "./runtime/session.ts";
import { type Quat, rotationOfYaw, type Vec3, yawOf } from "./vectors.ts";

declare module "./runtime/entity-record.ts" {
  interface Handles {
    part: Part;
  }
}

/**
 * A named node of an entity's scene. Its transform is in its parent's space, and its collider moves with it.
 *
 * @example
 * door.part("leaf").yaw = Math.PI / 2;
 * balloon.part("cap").color = "#ff0000";
 */
export interface Part<Paths extends string = string> {
  /** The part's full path, as `modyard inspect` lists it. */
  readonly path: string;
  position: Vec3;
  rotation: Quat;
  /** The heading in radians. Setting it replaces the whole rotation. */
  yaw: number;
  get scale(): Vec3;
  set scale(value: Vec3 | number);
  /** Hiding a part hides its children too. It starts as the model has it. A hidden part still collides. */
  visible: boolean;
  /** Replaces the base colour of the part and its children; null is the model's own. */
  color: string | null;
  label: string;
  /** A part below this one. */
  part(path: Paths | ""): Part<Paths>;
}

const resolved = new Map<string, PartInfo>();

/** If the path names no part, the error lists the parts that exist. */
export function partOf(record: EntityRecord, under: number, path: unknown): Part {
  const key = `${record.archetype.index} ${under} ${checkText(path, "a part's path", 1000)}`;
  const info = resolved.get(key) ?? session().ask("part", record.archetype.index, under, path as string);
  resolved.set(key, info);
  record.partHandles ??= new Map();
  const part = record.partHandles.get(info.node) ?? new ScenePart(record, info);
  record.partHandles.set(info.node, part);
  return part;
}

class ScenePart implements Part {
  readonly #record: EntityRecord;
  readonly #info: PartInfo;

  constructor(record: EntityRecord, info: PartInfo) {
    this.#record = record;
    this.#info = info;
    Object.freeze(this);
  }

  get path(): string {
    return this.#info.path;
  }

  get position(): Vec3 {
    return [...(this.#record.partField(this.#info.node, "position") ?? this.#info.position)];
  }
  set position(value: Vec3) {
    this.#record.setPartField(this.#info.node, "position", value);
  }

  get rotation(): Quat {
    return [...(this.#record.partField(this.#info.node, "rotation") ?? this.#info.rotation)];
  }
  set rotation(value: Quat) {
    this.#record.setPartField(this.#info.node, "rotation", value);
  }

  get yaw(): number {
    return yawOf(this.rotation);
  }
  set yaw(value: number) {
    this.rotation = rotationOfYaw(checkNumber(value, "yaw", -Infinity, Infinity));
  }

  get scale(): Vec3 {
    return [...(this.#record.partField(this.#info.node, "scale") ?? this.#info.scale)];
  }
  set scale(value: Vec3 | number) {
    this.#record.setPartField(this.#info.node, "scale", value);
  }

  get visible(): boolean {
    return this.#record.partField(this.#info.node, "visible") ?? this.#info.visible;
  }
  set visible(value: boolean) {
    this.#record.setPartField(this.#info.node, "visible", value);
  }

  get color(): string | null {
    return this.#record.partField(this.#info.node, "color") ?? null;
  }
  set color(value: string | null) {
    this.#record.setPartField(this.#info.node, "color", value);
  }

  get label(): string {
    return this.#record.partField(this.#info.node, "label") ?? "";
  }
  set label(value: string) {
    this.#record.setPartField(this.#info.node, "label", value);
  }

  part(path: string): Part {
    return partOf(this.#record, this.#info.node, path);
  }

  toString(): string {
    return `Part(${this.path})`;
  }
}
