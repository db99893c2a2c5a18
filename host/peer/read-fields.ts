import { isRecord } from "../../sdk/checks.ts";
import { defaultFields, LOOK_FIELDS, type Look, type PartFields } from "../../sdk/fields.ts";
import { ONE, type Quat, UNTURNED, type Vec3, ZERO } from "../../sdk/vectors.ts";
import { type ByteReader, WireError } from "../wire/bytes.ts";
import { Mask, type PartChanges } from "../wire/packet.ts";
import { readTurn, Turn } from "../wire/turn.ts";

export interface MirroredEntity extends Omit<Look, "visible"> {
  readonly uid: number;
  readonly archetype: string;
  position: Vec3;
  rotation: Quat;
  scale: Vec3;
  /** Null until a script changes it from the archetype's own. */
  visible: boolean | null;
  /** What scripts have changed of its parts, by their node's index in the glTF file. */
  parts: Map<number, Partial<PartFields>>;
}

/** Reads the fields of an `update` or an `enter`, from its rotation on, into the entity. */
export function readFields(reader: ByteReader, entity: MirroredEntity, mask: number): void {
  if (mask & Mask.rotation)
    entity.rotation = readTurn(mask & Mask.upright ? Turn.upright : Turn.free, () => reader.i16());
  if (mask & Mask.scale) entity.scale = [reader.f32(), reader.f32(), reader.f32()];
  if (mask >= Mask.look) {
    for (const [bit, field] of LOOK_FIELDS.entries()) {
      if (mask & (Mask.look << bit)) Object.assign(entity, { [field]: reader.json() });
    }
  }
  if (mask & Mask.parts) {
    const changes = reader.json();
    if (!isPartChanges(changes)) throw new WireError("an instance's parts are malformed");
    for (const [node, fields] of changes) entity.parts.set(node, fields);
  }
}

const BLANK_LOOK = Object.fromEntries(LOOK_FIELDS.map((name) => [name, defaultFields(true)[name]])) as unknown as Look;

/** An instance as it is before any field has been read. */
export function blankEntity(uid: number, archetype: string): MirroredEntity {
  return {
    uid,
    archetype,
    position: ZERO,
    rotation: UNTURNED,
    scale: ONE,
    ...BLANK_LOOK,
    visible: null,
    parts: new Map(),
  };
}

function isPartChanges(value: unknown): value is PartChanges {
  return Array.isArray(value) && value.every((entry) => Array.isArray(entry) && isRecord(entry[1]));
}
