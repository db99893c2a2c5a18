// A line that hangs in the air: its entry gives both ends as [x, y, z].
import { defineMapObject, MapObjectPlacement, prism } from "modyard/sdk";
import { bar, nth, times } from "../parts.ts";

const COLORS = ["#ef5350", "#ffd54f", "#42a5f5", "#fff6e5", "#66bb6a"] as const;
const SAG = 0.5;
/** Half a turn that points a prism down, with its triangle facing +z. */
const HANGING = [Math.SQRT1_2, 0, Math.SQRT1_2, 0] as const;

defineMapObject("bunting", {
  placement: MapObjectPlacement.Line,
  icon: { glyph: "▾", color: "#ef5350" },
  help: "A string of flags. Give both of its ends a height.",
  build: ({ placement: { length, rise } }) => ({
    bounds: { size: [length, Math.abs(rise) + 1, 0.2], offset: [length / 2, rise / 2 - 0.5, 0] },
    approachPoint: null,
  }),
  view({ placement: { length, rise } }) {
    const count = Math.ceil(length / 0.45);
    const along = (flags: number) => {
      const share = flags / count;
      return [share * length, share * rise - 4 * SAG * share * (1 - share)] as const;
    };
    return times(count, (index) => {
      const [x, y] = along(index + 0.5);
      return [
        bar("#f4f1ea", along(index), along(index + 1), [0.02, 0.02]),
        {
          shape: prism({ size: [0.01, 0.36, 0.3] }),
          offset: [x, y - 0.18, 0],
          rotation: HANGING,
          color: nth(COLORS, index),
        },
      ];
    });
  },
});
