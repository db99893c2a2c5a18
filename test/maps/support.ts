import { readMap } from "../../host/maps/read-map.ts";

export const GREEN = {
  blockSet: "greybox",
  seed: 1,
  cells: ["gggggggg", "gggggggg", "gggggggg", "gggggggg"],
  heights: ["11111111", "11111111", "11111111", "11111111"],
  legend: { g: "grass" },
};

const blocks = [
  { id: "grass", color: 0x5a9e4bff },
  { id: "sand", color: 0xdcc98bff },
];

/** A map from its text, or from the keys in which it differs from a small lawn. */
export function mapOf(source) {
  const text = typeof source === "string" ? source : JSON.stringify({ ...GREEN, ...source }, null, 1);
  return readMap("green.json", text, [{ id: "modyard:greybox", blocks }]);
}
