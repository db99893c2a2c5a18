import { expect, test } from "vitest";
import { isInRange } from "../../../host/content/manifest/versions.ts";
import { explainCollision } from "../../../host/load/registry/explain-collisions.ts";
import { newAsks } from "../../../host/load/registry/package-metadata.ts";
import { rankReleases } from "../../../host/load/registry/rank-releases.ts";
import { REGISTRY_LIMITS } from "../../../host/load/registry/registry-limits.ts";
import { resolveVersions } from "../../../host/load/registry/resolve-versions.ts";
import { seeded } from "../../support/seeded.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const release = (id, major, needs = {}, conflicts = {}) => ({ id, version: `${major}.0.0`, needs, conflicts });
const wish = (id, range = "*") => ({ kind: "needs", id, range, by: "user" });

function problemOf(all, demands, fixed = new Map()) {
  return { releases: Map.groupBy(all, ({ id }) => id), fixed, demands, rankOf: () => 0 };
}

const demandsOf = (each) =>
  ["needs", "conflicts"].flatMap((kind) => Object.entries(each[kind]).map(([id, range]) => ({ kind, id, range })));
const meets = ({ kind, range }, version) =>
  version === undefined ? kind !== "needs" : isInRange(version, range) !== (kind === "conflicts");

function isSolution({ fixed, demands }, chosen) {
  const versionOf = (id) => fixed.get(id) ?? chosen.find((each) => each.id === id)?.version;
  return [...demands, ...chosen.flatMap(demandsOf)].every((demand) => meets(demand, versionOf(demand.id)));
}

function everySolution(problem) {
  const extend = (sets, choices) => sets.flatMap((set) => [set, ...choices.map((choice) => [...set, choice])]);
  return [...problem.releases.values()].reduce(extend, [[]]).filter((set) => isSolution(problem, set));
}

function randomProblem(seed) {
  const { pick, between } = seeded(seed * 7919);
  const ids = ["a", "b", "c", "d", "e"];
  const range = () => pick(["*", "*", "^1", "^2", "^3", ">=2", "<3", "^1 || ^3"]);
  const some = (self, share) =>
    Object.fromEntries([...ids, "own"].filter((id) => id !== self && between(0, 1) < share).map((id) => [id, range()]));
  const all = ids.flatMap((id) =>
    times(pick([0, 2, 3, 3, 3]), (at) => release(id, 3 - at, some(id, 0.25), some(id, 0.08))),
  );
  const limit = { ...wish(pick(ids), range()), kind: pick(["accepts", "conflicts"]) };
  const problem = problemOf(all, [wish("a", range()), wish(pick(ids)), limit], new Map([["own", "2.0.0"]]));
  const ranks = new Map(ids.map((id) => [id, id === "a" ? 0 : pick([0, 1, 2])]));
  return { ...problem, rankOf: (id) => ranks.get(id) };
}

test("on seeded problems it agrees with trying every combination, and each collision that it names is real", () => {
  const counts = { solved: 0, impossible: 0 };
  for (let seed = 1; seed <= Number(process.env.MODYARD_RUNS ?? 800); seed++) {
    const problem = randomProblem(seed);
    const [outcome, solutions] = [resolveVersions(problem), everySolution(problem)];
    expect(outcome.kind, `seed ${seed}`).toBe(solutions.length > 0 ? "solved" : "impossible");
    counts[outcome.kind]++;
    if (outcome.kind === "solved") {
      const chosen = [...outcome.chosen.values()];
      expect(isSolution(problem, chosen), `seed ${seed}`).toBe(true);
      const best = problem.releases.get("a").find((each) => solutions.some((set) => set.includes(each)));
      expect(outcome.chosen.get("a"), `seed ${seed}`).toBe(best);
      const needs = [...problem.demands, ...chosen.flatMap(demandsOf)].filter(({ kind }) => kind === "needs");
      expect(needs.map(({ id }) => id)).toEqual(expect.arrayContaining([...outcome.chosen.keys()]));
      continue;
    }
    expect(outcome.collisions.size, `seed ${seed}`).toBeGreaterThan(0);
    for (const [id, demands] of outcome.collisions) {
      const versions = id === "own" ? ["2.0.0"] : (problem.releases.get(id) ?? []).map(({ version }) => version);
      expect(versions.filter((version) => demands.every((demand) => meets(demand, version)))).toEqual([]);
    }
  }
  expect(Math.min(counts.solved, counts.impossible)).toBeGreaterThan(150);
});

test("a failure names the ranges that collide, and who asked for each", () => {
  const all = [
    ...[2, 1].map((major) => release("ada:game", major, { "ada:lib": "^1" })),
    release("bob:hats", 1, { "ada:lib": ">=2" }),
    ...[2, 1].map((major) => release("ada:lib", major)),
  ];
  const { collisions } = resolveVersions(problemOf(all, [wish("ada:game"), wish("bob:hats")]));
  expect([...collisions.keys()]).toEqual(["ada:lib"]);
  const { message } = explainCollision(
    "ada:lib",
    collisions.get("ada:lib"),
    undefined,
    { versions: all.slice(-2) },
    false,
    new Map(),
  );
  expect(message).toBe("no version of ada:lib fits: ada:game 2.0.0, 1.0.0 needs ^1; bob:hats 1.0.0 needs >=2");
});

test("a dead end at the end of 100 mods with 30 versions each is found within the limit of steps", () => {
  const all = times(100, (at) => times(30, (major) => release(`m${at}`, major, { [`m${at + 1}`]: "*" }))).flat();
  expect([...resolveVersions(problemOf(all, [wish("m0")])).collisions.keys()]).toEqual(["m100"]);
});

test("it goes back past as many unrelated mods as a command may read", () => {
  const others = times(REGISTRY_LIMITS.mods - 3, (at) => `m${at}`);
  const all = [
    ...times(20, (major) => release("first", 20 - major)),
    ...others.flatMap((id) => times(10, (major) => release(id, major))),
    release("last", 1, { first: "^1" }),
  ];
  const { chosen } = resolveVersions(
    problemOf(
      all,
      ["first", ...others, "last"].map((id) => wish(id)),
    ),
  );
  expect(chosen.get("first").version).toBe("1.0.0");
});

test("it gives up on a problem that is built to be hard, within seconds", () => {
  // 14 mods that must each have another of 13 versions.
  const ids = times(14, (at) => `m${at}`);
  const rivals = (id, major) =>
    Object.fromEntries(ids.filter((each) => each !== id).map((each) => [each, `^${major}`]));
  const all = ids.flatMap((id) => times(13, (at) => release(id, at + 1, {}, rivals(id, at + 1))));
  const before = process.cpuUsage();
  expect(
    resolveVersions(
      problemOf(
        all,
        ids.map((id) => wish(id)),
      ),
    ).kind,
  ).toBe("gave-up");
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(5);
});

test("versions are wanted from the latest down, and prereleases and deprecated ones only when nothing else fits", () => {
  const all = ["1.0.0", "1.1.0", "1.2.0", "2.0.0", "3.0.0-beta.1", "3.0.0-beta.2"].map((version) => ({
    version,
    deprecated: version === "1.1.0" ? "broken" : undefined,
  }));
  const order = (preferences) => rankReleases(all, { latest: "1.2.0", ...preferences }).map(({ version }) => version);
  expect(order({})).toEqual(["1.2.0", "1.0.0", "2.0.0", "1.1.0", "3.0.0-beta.2", "3.0.0-beta.1"]);
  expect(order({ current: "1.0.0", keepsCurrent: true })[0]).toBe("1.0.0");
  expect(order({ current: "2.0.0" })[0]).toBe("2.0.0");
  expect(order({ current: "3.0.0-beta.1" })[0]).toBe("3.0.0-beta.2");
  expect(order({ range: "^3.0.0-beta.1" })[0]).toBe("3.0.0-beta.2");
  expect(order({ latest: { not: "a version" } })[0]).toBe("2.0.0");
});

test("an ask is new if it would give more authority", () => {
  const ask = (...mods) => [{ grant: "change_entities_of", reason: `For ${mods}`, mods }];
  expect(newAsks([], ask("a:b"))).toHaveLength(1);
  expect(newAsks(ask("a:b"), ask("a:b", "c:d"))).toHaveLength(1);
  expect(newAsks(ask("a:b"), ask("*"))).toHaveLength(1);
  expect(newAsks(ask("a:b", "c:d"), ask("a:b"))).toEqual([]);
  expect(newAsks(ask("*"), ask("a:b"))).toEqual([]);
});
