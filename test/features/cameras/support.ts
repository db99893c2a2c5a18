import { LOG_PRESSES, labMod } from "../../support/lab.ts";
import { box } from "../../support/session.ts";

const THINGS = `${box("button", [0.2, 0.2, 0.2], "interact = true")}${box("wall", [1, 1, 1])}
  [[declares.action]]\nid = "zap"\nkey = "f"\nlabel = "Zap"\n`;
const HOOKS = `${LOG_PRESSES}
  export function on_action({ pressed, hit, player }) {
    if (pressed) console.log("zapped", hit?.entity?.id, player.aim.direction.map((part) => part.toFixed(2)).join());
  }`;

/** The gamemode, and a mod with no standing authority. `/game code` and `/other code` run the code. */
export const GAME = labMod("a:game", `[declares]\nroles = ["gamemode"]\n${THINGS}`, HOOKS);
export const OTHER = labMod("a:other", box("thing", [1, 1, 1]));

export const fixedAt = (x: number) => ({ mode: "fixed", position: [x, 5, 0], lookAt: [x, 0, 5] });
export const setCamera = (camera: unknown) => `player.camera = ${JSON.stringify(camera)}`;
