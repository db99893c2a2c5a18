import { isRecord } from "../../../../sdk/checks.ts";
import { type JsonNode, parseJsonDocument } from "../../../formats/json-node.ts";
import { quote } from "../../../formats/wording.ts";
import { type BlockSet, MAP_VERSION, type MapFile } from "./map-file.ts";
import { readMarkers, readProps, readSeed, readSpawns } from "./read-entries.ts";
import { readTerrain, TERRAIN_KEYS } from "./read-terrain.ts";

const KEYS = ["version", "description", "seed", ...TERRAIN_KEYS, "scene", "spawns", "markers", "props", "$schema"];

/**
 * Reads as much of a map as it can; every fault is in the result's `node.document`. `text` is as `decodeText` gives it,
 * and `file` is what diagnostics call it. Where two of `blockSets` have one short name, the first is meant.
 */
export function readMap(file: string, text: string, blockSets: readonly BlockSet[]): MapFile {
  const node = parseJsonDocument(file, text);
  const blank = { node, seed: 0, terrain: null, legend: new Map(), scene: null, spawns: [], markers: [], props: [] };
  if (!isReadable(node)) return blank;
  node.allowKeys("a map", KEYS);
  const description = node.child("description");
  if (typeof (description.value ?? "") !== "string") description.refuse("text", "put it in quotes");
  return {
    ...blank,
    ...(node.child("scene").value === undefined ? readTerrain(node, blockSets) : { scene: readScenePath(node) }),
    seed: readSeed(node.child("seed")) ?? 0,
    spawns: readSpawns(node.child("spawns")),
    markers: readMarkers(node.child("markers")),
    props: readProps(node.child("props")),
  };
}

function isReadable(node: JsonNode): boolean {
  if (!isRecord(node.value)) {
    if (node.value !== undefined) node.refuse("an object", 'write { "blockSet": …, "legend": …, "cells": … }');
    return false;
  }
  if (["tiledversion", "__header__"].some((key) => node.child(key).value !== undefined)) {
    const message = "this is a level from Tiled or LDtk, not a Modyard map";
    node.report({ code: "wrong-file-type", message, hint: "move it out of the mod's maps folder" });
    return false;
  }
  const version = node.child("version");
  if ((version.number(1, 1e6, "whole number") ?? MAP_VERSION) <= MAP_VERSION) return true;
  const message = `this map has format ${version.value}, and this Modyard reads up to format ${MAP_VERSION}`;
  version.report({ code: "map-version", message, hint: "update Modyard" });
  return false;
}

function readScenePath(map: JsonNode): string | null {
  for (const node of TERRAIN_KEYS.map((key) => map.child(key))) {
    if (node.value === undefined) continue;
    const message = `a map with a "scene" has no ${quote(node.key)}`;
    node.report({ code: "unknown-key", message, hint: 'remove it, or remove "scene" to build with cells' }, "key");
  }
  const spawns = map.child("spawns");
  if (spawns.value === undefined || (Array.isArray(spawns.value) && spawns.value.length === 0)) {
    const hint = 'add "spawns": [{ "position": [0, 0, 0] }]';
    spawns.report({ code: "missing-key", message: 'a map with a "scene" needs a spawn point', hint });
  }
  const scene = map.child("scene");
  if (typeof scene.value === "string" && /\.gl(b|tf)$/i.test(scene.value)) return scene.value;
  return scene.refuse('a file that ends in ".glb" or ".gltf"', "export the scene as glTF 2.0") ?? null;
}
