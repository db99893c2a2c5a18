import type { MapObject } from "../levels/level-data.ts";
import type { MapPoint } from "../levels/world-data.ts";
import { quote } from "../wording.ts";
import type { LdtkNode } from "./ldtk-node.ts";
import { type Definitions, textsAt, uidAt } from "./read-definitions.ts";
import { readLdtkFields } from "./read-fields.ts";

/** Reads the entities of one level, and makes sure that their ids are unique. */
export function entityReader(levelId: string, definitions: Definitions) {
  const counts = new Map<string, number>();

  /** Before LDtk 1.0, entities had no id. Kind and position, unlike an index, survive edits to other entities. */
  function idOf(node: LdtkNode, type: string, { x, y }: MapPoint): string {
    const iid = node.at("iid").optionalText();
    const id = iid ?? `${levelId}-${type}-${x}-${y}`;
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    if (count === 1) return id;
    if (iid === null) return `${id}~${count}`;
    return node.at("iid").fail({
      code: "duplicate-id",
      message: `the ${quote(type)} at (${x}, ${y}) has the id ${quote(id)}, as has another entity of its level`,
      hint: "in LDtk, delete it and place it again",
    });
  }

  return (node: LdtkNode, offset: MapPoint): MapObject => {
    const definition = definitions.entities.get(uidAt(node, "defUid"));
    const type = node.at("__identifier").text();
    const anchor = node.at("px").point();
    const pivot = node.at("__pivot").point(definition?.pivot ?? { x: 0, y: 0 });
    const width = node.at("width").number(definition?.width ?? 0, 0);
    const height = node.at("height").number(definition?.height ?? 0, 0);
    return {
      kind: "rectangle",
      id: idOf(node, type, anchor),
      type,
      name: type,
      x: anchor.x + offset.x - pivot.x * width,
      y: anchor.y + offset.y - pivot.y * height,
      width,
      height,
      rotation: 0,
      pivot,
      visible: true,
      tags: node.at("__tags").isAbsent ? (definition?.tags ?? []) : textsAt(node, "__tags"),
      properties: readLdtkFields(node),
    };
  };
}
