// Each side edits with the builder's own tools. The merge must mean what making all the edits in one draft does.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeMaps } from "../../../host/builder/page/merge/merge-maps.ts";
import * as items from "../../../host/builder/page/model/items.ts";
import { centredStart, resized } from "../../../host/builder/page/model/resize.ts";
import { Terrain } from "../../../host/content/ground/terrain.ts";
import { editMapText } from "../../../host/features/maps/file/edit-map-text.ts";
import { placeMarkers, placeOnGround, placeSpawns } from "../../../host/features/maps/file/place-on-ground.ts";
import { readMap } from "../../../host/features/maps/file/read-map.ts";
import { rowsOf, seeded } from "../../features/maps/support.ts";
import { BLOCKS, draftFrom, paint } from "./support.ts";

const SIDE = 12;
/** No resizing cuts into the cells from `first` to `last`, unless edits may clash. */
const SAFE = { first: 2, last: 9, smallest: 8 };
const BOX = { ...items.SPAWN, kind: "box", form: "shape" };
const LAMP = { ...items.SPAWN, kind: "lamp", form: "object" };
const NAMES = ["greybox:gravel", "greybox:sand", "greybox:snow", "greybox:stone", "hot:lava"];

function baseOf({ seed, heights, water, cellSize }) {
  const random = seeded(seed);
  const rows = (characters) => rowsOf(SIDE, SIDE, () => characters[Math.floor(random() * characters.length)]);
  const at = (column, row) => [(column - 5.5) * cellSize, (row - 5.5) * cellSize];
  return {
    cellSize,
    legend: { g: "grass", "#": "stone" },
    cells: rows("g#"),
    ...(heights && { heights: rows("123") }),
    ...(water && { water: water === "sea" ? 2 : rows(".2") }),
    spawns: [at(2, 2), { position: at(9, 2), yaw: 1 }, at(5, 9)],
    markers: { marker: at(3, 3) },
    props: { lamp: { kind: "lamp", position: at(4, 4), seed: 1 }, box: { kind: "box", position: at(7, 7) } },
  };
}

/** A spot by a cell of the base, wherever resizing has put that. */
function spotOf({ terrain }, [column, row], offset = 0.5) {
  const { columns, rows } = terrain.grid;
  const at = [
    terrain.xOf(column - centredStart(SIDE, columns) + offset),
    terrain.zOf(row - centredStart(SIDE, rows) + 0.5),
  ];
  return at.map((value) => Number(value.toFixed(4)));
}

/** `ids` follows the base's items through renames and deletions. */
function apply(draft, ids, edit, index) {
  const { does, cell, target, level } = edit;
  const item = items.readItems(draft.map, [BOX, LAMP]).get(ids[target]);
  const spot = spotOf(draft, cell, 0.25 + index / 100);
  const isOnGround = draft.terrain.heightAt(...spot) !== null;
  const { columns, rows } = draft.terrain.grid;
  const change = (keys) => item && draft.commit(items.withChanges(draft.map, item, keys));
  const isFree = () =>
    [...items.readItems(draft.map, []).values()].every(
      ({ position }) => draft.terrain.cellAt(...position) !== draft.terrain.cellAt(...spot),
    );
  const add = (kind) => isOnGround && draft.commit(items.withNewItem(draft.map, kind, { position: spot }).map);
  const resize = (across, down) => {
    const trial = draftFrom(resized(draft, across, down));
    const stands = ({ position }) => trial.terrain.heightAt(...position) !== null;
    if ([...items.readItems(trial.map, []).values()].every(stands)) draft.commit(trial.map);
  };
  const edits = {
    block: () => paint(draft, { does: "block", block: NAMES[level % NAMES.length] }, [spot]),
    hole: () => isFree() && paint(draft, { does: "block", block: null }, [spot]),
    level: () => paint(draft, { does: "level" }, [spot], { level: level * 9 }),
    drain: () => paint(draft, { does: "drain" }, [spot]),
    flood: () => paint(draft, { does: "flood" }, [spot], { level: 100 + level }),
    box: () => add(BOX),
    lamp: () => add(LAMP),
    spawn: () => add(items.SPAWN),
    marker: () => add(items.MARKER),
    move: () => isOnGround && change({ position: spot }),
    turn: () => change({ yaw: level + 2 }),
    rename() {
      if (!item || item.group === "spawns") return;
      draft.commitInPlace(items.withName(draft.map, item, `${index}`));
      ids[target] = `${item.group}/${index}`;
    },
    remove() {
      if (!item) return;
      draft.commit(items.withEntry(draft.map, item.group, item.key, undefined));
      ids[target] = "";
      for (let later = target + 1; item.group === "spawns" && later < ids.length; later++) {
        ids[later] &&= `spawns/${ids[later].slice(7) - 1}`;
      }
    },
    across: () => resize(edit.size, rows),
    down: () => resize(columns, edit.size),
    describe: () => draft.commit({ ...draft.map, description: `${index}` }),
  };
  edits[does]();
}

function edited(base, edits, side) {
  const draft = draftFrom(base);
  const ids = ["props/lamp", "props/box", "markers/marker", "spawns/0", "spawns/1", "spawns/2"];
  for (const [index, edit] of edits.entries())
    if (side === undefined || edit.side === side) apply(draft, ids, edit, index);
  return draft.map;
}

/** Reads the map as the loader does, which must find no fault, and gives what it means. */
function load(text) {
  const file = readMap("map.json", text, BLOCKS);
  const ground = new Terrain(file.terrain);
  for (const { position, node } of file.props) placeOnGround(ground, position, node);
  const [spawns, markers] = [placeSpawns(file, ground), placeMarkers(file, ground)];
  expect(file.node.document.diagnostics).toEqual([]);
  const { columns, cells, blocks, levels, water } = file.terrain;
  // Automatic names and seeds depend on which side came first.
  const words = (list) =>
    list.map(({ name = "", kind, position, yaw }) => `${name.replace(/-\d+$/, "")} ${kind} ${position} ${yaw}`).sort();
  return {
    ground: [columns, [...cells].map((cell) => blocks[cell - 1]?.name).join(), levels.join(), water.join()],
    items: [words(spawns), words(markers), words(file.props)],
    description: file.node.value.description,
  };
}

function mergeSides(base, edits) {
  const theirs = edited(base, edits, "theirs");
  const { map, conflicts } = mergeMaps([base, edited(base, edits, "mine"), theirs], BLOCKS);
  return { meaning: load(editMapText(JSON.stringify(theirs), map)), conflicts };
}

/** What an edit takes for itself. Two that take the same thing may clash. */
function claimsOf({ does, cell, target }) {
  if (does === "remove") return ["move", "turn", "rename"].map((part) => `${part} ${target}`);
  if (["turn", "rename"].includes(does)) return [`${does} ${target}`];
  if (["across", "down", "describe"].includes(does)) return [does];
  return [`${cell}`, ...(does === "move" ? [`move ${target}`] : [])];
}

/**
 * A map does not say whether a thing with no seed was renamed and moved, or deleted and another added; nor which spawn
 * point a side deleted if it moved or added one too. That matters only when the other side edits the same thing.
 */
function isAmbiguous(edits) {
  return edits.some(({ side, does, target }) => {
    const isSpawn = target >= 3;
    const near = edits.filter((edit) => (isSpawn ? edit.target >= 3 : edit.target === target));
    const moves = near.some((edit) => edit.side === side && edit.does === "move");
    const adds = edits.some((edit) => edit.side === side && edit.does === "spawn");
    const hides = isSpawn ? does === "remove" && (moves || adds) : does === "rename" && target > 0 && moves;
    return hides && near.some((edit) => edit.side !== side && ["move", "turn", "remove"].includes(edit.does));
  });
}

const bases = fc.record({
  seed: fc.nat(),
  heights: fc.boolean(),
  water: fc.constantFrom(false, "ponds"),
  cellSize: fc.constantFrom(1, 0.5, 2),
});

function editLists(first, last, smallest) {
  const along = fc.integer({ min: first, max: last });
  const does = "block hole level drain flood box lamp spawn marker move turn rename remove across down describe";
  const edit = fc.record({
    side: fc.constantFrom("mine", "theirs"),
    does: fc.constantFrom(...does.split(" ")),
    cell: fc.tuple(along, along),
    target: fc.nat(5),
    level: fc.nat(9),
    size: fc.integer({ min: smallest, max: 17 }),
  });
  return fc.array(edit, { maxLength: 24, size: "max" });
}

test("edits that do not clash all survive a merge, and the result loads", async () => {
  const holds = fc.property(bases, editLists(SAFE.first, SAFE.last, SAFE.smallest), (keys, all) => {
    // The cells that the base's items stand on.
    const taken = new Set(["2,2", "9,2", "5,9", "3,3", "4,4", "7,7"]);
    const edits = all.filter((edit) => {
      const claims = claimsOf(edit);
      return !claims.some((claim) => taken.has(claim)) && claims.every((claim) => taken.add(claim));
    });
    fc.pre(!isAmbiguous(edits));
    const base = baseOf(keys);
    const { meaning, conflicts } = mergeSides(base, edits);
    expect(meaning).toEqual(load(JSON.stringify(edited(base, edits))));
    expect(conflicts.filter(({ outcome }) => !outcome.includes("Both are kept"))).toEqual([]);
  });
  await fc.assert(holds, { seed: 1, numRuns: 500 });
});

test("the merge of any two maps that load, loads", async () => {
  const anyBase = fc.tuple(bases, fc.constantFrom(false, "ponds", "sea")).map(([keys, water]) => ({ ...keys, water }));
  const holds = fc.property(anyBase, editLists(-1, SIDE, 3), (keys, edits) => {
    expect(mergeSides(baseOf(keys), edits).meaning.items[0].length).toBeGreaterThan(0);
  });
  await fc.assert(holds, { seed: 1, numRuns: 500 });
});
