import { Draft } from "../../../host/builder/page/model/draft.ts";
import { Stroke } from "../../../host/builder/page/model/stroke.ts";

export const BLOCKS = [
  { id: "modyard:greybox", blocks: ["grass", "gravel", "sand", "snow", "stone"].map((id) => ({ id, color: 255 })) },
  { id: "ada:hot", blocks: [{ id: "lava", color: 255 }] },
];

export function draftFrom(map) {
  return new Draft({ text: JSON.stringify(map), revision: null }, BLOCKS);
}

export function paint(draft, tool, path, { size = 1, level = 1, keeps = true } = {}) {
  const stroke = Stroke.begin(draft, tool, { size, level });
  for (const point of path) stroke.move(point);
  stroke.end(keeps);
}
