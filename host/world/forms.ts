import { ZERO } from "../../sdk/vectors.ts";
import type { Archetype, Form } from "../content/content.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import type { Bounds } from "../formats/vectors.ts";
import { CHARACTER } from "../physics/character-size.ts";
import { boundsAround, halfSizeOf } from "../physics/extent.ts";
import { AVATAR_ARCHETYPE } from "../wire/packet.ts";

/** Stands for a player who has no body, so that players replicate like everything else. Mods never see it. */
export const AVATAR: Archetype = {
  name: AVATAR_ARCHETYPE,
  mod: "",
  form: { kind: "shape", shape: { kind: "sphere", radius: CHARACTER.radius }, color: 0 },
  replication: "dynamic",
  interact: false,
  contact: false,
  solid: false,
  visible: true,
  body: "scripted",
  mass: null,
  friction: 0,
  restitution: 0,
};

/** The bounds of an instance at rest and unscaled, around its origin. */
export function boundsOfForm(form: Form, scenes: readonly Scene[]): Bounds {
  if (form.kind === "scene") return scenes[form.scene]?.drawnBounds ?? { min: ZERO, max: ZERO };
  if (form.kind === "compound") return form.bounds;
  return boundsAround(ZERO, halfSizeOf(form.shape));
}
