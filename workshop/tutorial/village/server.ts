// Importing an object's file declares it, so that maps/village.json can place it by its kind.
import "./objects/barrel.ts";
import "./objects/bunting.ts";
import "./objects/fence.ts";
import "./objects/flower-field.ts";
import "./objects/house.ts";
import "./objects/lamppost.ts";
import "./objects/pond-plants.ts";
import "./objects/tree.ts";
import "./objects/windmill.ts";
import { findMapObject, type InteractEvent } from "modyard/sdk";
import { hangBridges } from "./objects/bridge.ts";
import { hangDoors } from "./objects/door.ts";
import { signpost } from "./objects/signpost.ts";

export function on_start(): void {
  hangDoors();
  hangBridges();
}

export function on_interact({ player, entity }: InteractEvent): void {
  const sign = findMapObject(entity, signpost);
  if (sign) player.say(sign.fields.smallPrint || sign.fields.words.join(" "));
}
