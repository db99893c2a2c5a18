import { balloon } from "./balloon.ts";
import { body } from "./body.ts";
import { button } from "./button.ts";
import { door } from "./door.ts";

/** The bundled models, by their paths from the project's root. */
export const MODELS = {
  "workshop/modyard/freeroam/body.glb": body,
  "workshop/tutorial/balloons/balloon.glb": balloon,
  "workshop/tutorial/doors/button.glb": button,
  "workshop/tutorial/doors/door.glb": door,
};
