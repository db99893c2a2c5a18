import { MAX_BURST_COUNT, type ParticleEffect } from "../../../sdk/effect-settings.ts";
import { direction, hexColor, offset } from "../../content/manifest/effect-fields.ts";
import { tableList } from "../../content/manifest/manifest-table.ts";
import { bareName } from "../../content/name-fields.ts";
import { type Field, flag, integerIn, numberIn, refuse } from "../../formats/toml/fields.ts";
import { listOf, readTable } from "../../formats/toml/read-table.ts";

/** Each peer is sent all of a mod's effects when it joins. */
const MAX_EFFECTS = 64;
const MAX_STEPS = 8;

const USUAL: Omit<ParticleEffect, "id"> = {
  count: 20,
  rate: 20,
  lifetime: 1,
  speed: 2,
  direction: [0, 1, 0],
  spread: 360,
  gravity: 0,
  radius: 0,
  offset: [0, 0, 0],
  size: [0.15],
  color: ["#ffffff"],
  glow: false,
};

/** One value, or a list through which a particle passes in its life. */
function overLife<Value>(read: Field<Value>): Field<Value[]> {
  return (node) => {
    if (!Array.isArray(node.value)) {
      const value = read(node);
      return value === undefined ? undefined : [value];
    }
    if (node.value.length > 0 && node.value.length <= MAX_STEPS) return listOf(read)(node);
    const hint = "write one value, or those at a particle's birth and at its end";
    return refuse(node, { expected: `one value or a list of 1 to ${MAX_STEPS}`, hint });
  };
}

const SCHEMA = {
  what: "a particle effect",
  fields: {
    id: bareName,
    count: integerIn(1, MAX_BURST_COUNT),
    rate: numberIn(0.1, 500),
    lifetime: numberIn(0.05, 20),
    speed: numberIn(0, 100),
    direction,
    spread: numberIn(0, 360),
    gravity: numberIn(-100, 100),
    radius: numberIn(0, 50),
    offset,
    size: overLife(numberIn(0, 10)),
    color: overLife(hexColor),
    glow: flag,
  },
  required: { id: 'id = "sparks"' },
  mistakes: { name: 'did you mean "id"?', seconds: 'did you mean "lifetime"?', amount: 'did you mean "count"?' },
};

export const PARTICLES = tableList(
  "particles",
  (node): ParticleEffect | undefined => {
    const { id, ...given } = readTable(node, SCHEMA);
    return id === undefined ? undefined : { id, ...USUAL, ...given };
  },
  MAX_EFFECTS,
);
