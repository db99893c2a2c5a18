import type { Command } from "commander";
import { addMapCheck } from "./map-check.ts";
import { addMapEdit } from "./map-edit.ts";
import { addMapPlace } from "./map-place.ts";

export function addMapCommand(program: Command): void {
  const map = program.command("map").description("build and check maps");
  addMapCheck(map);
  addMapPlace(map);
  addMapEdit(map);
}
