import { byId, isMotionReduced } from "../../page/dom.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";
import { CameraRig } from "./page/rig.ts";

/** Draws the world from the camera that the host has given the player. */
export function cameraLayer({ mirror }: LayerContext): Layer {
  const rig = new CameraRig();
  const crosshair = byId("crosshair");
  return {
    view(surroundings, nowMs) {
      const view = rig.update(mirror.camera, surroundings, nowMs, isMotionReduced());
      // Away from the body, the middle of the picture is not what the player aims at.
      if (crosshair.hidden === rig.isAtBody) crosshair.hidden = !rig.isAtBody;
      return view;
    },
  };
}
