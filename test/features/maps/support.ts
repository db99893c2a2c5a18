import { readMap } from "../../../host/features/maps/file/read-map.ts";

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

export function rowsOf(columns, rows, characterAt) {
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => characterAt(column, row)).join(""),
  );
}

export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Hills, beaches and lakes. With `rough`, no two neighbours need be level, which is the worst case for meshing. */
export function island(side, rough = false) {
  const random = seeded(1);
  const levelAt = (column, row) => {
    const [x, z] = [column - side / 2, row - side / 2];
    const swell = 5 * Math.sin(x / 13) * Math.cos(z / 17 + 1) + 2 * Math.sin(x / 5 + z / 7) + 9 * Math.sin(z / 43) ** 3;
    return Math.max(0, Math.round(7 + swell));
  };
  return {
    legend: { g: "grass", s: "sand", r: "stone", w: "snow" },
    cells: rowsOf(side, side, (column, row) => "sssssssgggggggrrrr"[levelAt(column, row)] ?? "w"),
    heights: rowsOf(side, side, (column, row) =>
      (levelAt(column, row) + (rough ? Math.floor(random() * 8) : 0)).toString(36),
    ),
    water: 5,
  };
}
