import { cameraLayer } from "../../features/cameras/page.ts";
import { effectsLayer } from "../../features/effects/page.ts";
import { environmentLayer } from "../../features/environment/page.ts";
import { HudLayer } from "../../features/hud/page.ts";
import { worldLayer } from "../../features/worlds/page.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";

/** Every feature's part of the page, in the order in which they are called. */
export function createLayers(context: LayerContext): Layer[] {
  return [
    cameraLayer(context),
    worldLayer(context),
    environmentLayer(context),
    effectsLayer(context),
    new HudLayer(context),
  ];
}
