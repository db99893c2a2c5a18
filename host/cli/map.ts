import type { Command } from "commander";
import { addMapEdit } from "./map-edit.ts";

export function addMapCommand(program: Command): void {
  const map = program.command("map").description("build and check maps");
  addMapEdit(map);
}
