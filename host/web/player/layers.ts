import { cameraLayer } from "../../features/cameras/page.ts";
import { HudLayer } from "../../features/hud/page.ts";
import { worldLayer } from "../../features/worlds/page.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";

/** Every feature's part of the page, in the order in which they are called. */
export function createLayers(context: LayerContext): Layer[] {
  return [cameraLayer(context), worldLayer(context), new HudLayer(context)];
}
