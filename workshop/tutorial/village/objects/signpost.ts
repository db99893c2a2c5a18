// An object that takes a press. server.ts answers it, with the entry's own fields.
import { box, defineMapObject, linesField } from "modyard/sdk";
import * as z from "zod/mini";
import { block, TIMBER } from "../parts.ts";

export const signpost = defineMapObject("signpost", {
  icon: { glyph: "¶", color: "#f0d9a8" },
  help: "A board with words on it. A press reads out its small print.",
  snap: 0.25,
  fields: z.strictObject({
    words: linesField({ default: ["This way"] }),
    smallPrint: z._default(z.string(), ""),
  }),
  build: () => ({
    collider: { shape: box({ size: [1.7, 1.8, 0.16] }), offset: [0, 0.9, 0] },
    traits: { interact: true },
    approachPoint: [0, 0, 1],
  }),
  view: ({ fields: { words } }) => [
    [-0.78, 0.78].map((x) => block(TIMBER, [0.12, 1.75, 0.12], [x, 0.875, 0])),
    block(TIMBER, [1.9, 0.08, 0.26], [0, 1.78, 0]),
    block("#ffe9b8", [1.5, 0.9, 0.06], [0, 1.3, 0]),
    {
      text: words,
      offset: [0, 1.3, 0.04],
      size: 0.66 / Math.max(2, words.length),
      width: 1.3,
      color: "#4a2e1c",
    },
  ],
});
