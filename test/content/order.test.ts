import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stronglyConnected } from "../../host/content/order/strongly-connected.ts";
import { GAMEMODE, loadMods } from "../support/loading.ts";
import { mod } from "../support/workshop.ts";

const relation =
  (table: string) =>
  (...ids: string[]) =>
    `[${table}]\n${ids.map((id) => `"${id}" = "*"\n`).join("")}`;
const [needs, wants, conflicts] = ["needs", "wants", "conflicts"].map(relation);
const broken = (id: string, manifest = "") => mod(id, manifest, "export function (");
const session = (keys: object) => ({ config: { session: keys } });

describe("order", () => {
  test("dependencies load first, and the rest by id, whatever the order of the list", async () => {
    const mods = [mod("x:a", needs("x:d") + wants("x:c", "x:absent")), mod("x:b"), mod("x:c"), mod("x:d")];
    const { order, modOf, codes } = await loadMods(mods, { mods: ["x:b", "x:c", "x:a"] });
    expect([order, codes]).toEqual([["x:c", "x:d", "x:a", "x:b"], []]);
    expect(modOf("x:a").dependencies).toEqual(["x:c", "x:d"]);
  });

  test("two mods that only want each other both load, and a need outranks a want", async () => {
    const mods = [
      mod("x:a", wants("x:b")),
      mod("x:b", wants("x:a")),
      mod("y:a", needs("y:b")),
      mod("y:b", wants("y:a")),
    ];
    expect(await loadMods(mods)).toMatchObject({ order: ["x:a", "x:b", "y:b", "y:a"], codes: [] });
  });

  test("nodes share a group exactly when they reach each other, and a group follows those it points to", async () => {
    const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 });
    const property = fc.property(graphs, (edges) => {
      const groups = stronglyConnected(edges.keys(), (node) => edges[node]);
      const rank = (node: number) => groups.findIndex((group) => group.includes(node));
      const reached = edges.map((_, node) => new Set([node]));
      for (const set of reached) for (const node of set) for (const next of edges[node]) set.add(next);
      for (const a of edges.keys()) {
        for (const b of edges.keys()) expect(rank(a) === rank(b)).toBe(reached[a].has(b) && reached[b].has(a));
        for (const b of edges[a]) expect(rank(b)).toBeLessThanOrEqual(rank(a));
      }
    });
    await fc.assert(property, { seed: 1 });
  });

  test("a chain far longer than the call stack is ordered", () => {
    expect(stronglyConnected([0], (node) => (node < 50_000 ? [node + 1] : []))[0]).toEqual([50_000]);
  });
});

describe("choosing", () => {
  test("a list enables its mods and what they need, through packs, and not what they want", async () => {
    const mods = [
      mod("x:pack", `kind = "pack"\n${needs("x:a")}`),
      mod("x:a", needs("x:b") + wants("x:c")),
      mod("x:b"),
      mod("x:c"),
    ];
    const { order, describeMods } = await loadMods(mods, { mods: ["x:pack"] });
    expect(order).toEqual(["x:b", "x:a", "x:pack"]);
    expect(describeMods(true).map(({ id, kind, status, reason }) => `${id} ${kind} ${status}: ${reason}`)).toEqual([
      "modyard:greybox mod enabled: always enabled",
      "modyard:freeroam gamemode enabled: no other gamemode is enabled",
      "x:b mod enabled: needed by x:a",
      "x:a mod enabled: needed by x:pack",
      "x:pack pack enabled: listed in mods",
      "x:c mod disabled: not listed in mods, and no enabled mod needs it",
    ]);
  });

  test("exclude narrows both a list and all that is installed", async () => {
    const mods = [mod("x:a"), broken("x:b")];
    expect(await loadMods(mods, session({ exclude: ["x:b"] }))).toMatchObject({ order: ["x:a"], codes: [] });
    expect(await loadMods(mods, session({ mods: ["x:a", "x:b"], exclude: ["x:b"] }))).toMatchObject({
      order: ["x:a"],
      codes: [],
    });
  });

  test("--mods outranks exclude, for what it names and for what that needs", async () => {
    const mods = [mod("x:a", needs("x:b")), mod("x:b")];
    const options = { ...session({ exclude: ["x:a", "x:b"] }), mods: ["x:a"] };
    expect(await loadMods(mods, options)).toMatchObject({ order: ["x:b", "x:a"], codes: [] });
  });

  test("a mod that needs an excluded one is told so", async () => {
    const { order, codes } = await loadMods([mod("x:a", needs("x:b")), mod("x:b")], session({ exclude: ["x:b"] }));
    expect([order, codes]).toEqual([[], ["disabled-dependency"]]);
  });
});

describe("the gamemode", () => {
  const games = [mod("x:ball", GAMEMODE), mod("x:race", GAMEMODE), mod("x:tracks", needs("x:race"))];

  test("is freeroam only when no other is enabled", async () => {
    expect((await loadMods([])).content.gamemode).toBe("modyard:freeroam");
    const { content } = await loadMods([games[0]]);
    expect([content.gamemode, content.mods.map(({ id }) => id)]).toEqual(["x:ball", ["modyard:greybox", "x:ball"]]);
  });

  test("must be chosen when there are several, and the message lists them", async () => {
    const expected = { code: "several-gamemodes", message: expect.stringContaining('"x:ball" and "x:race"') };
    expect(await loadMods(games)).toMatchObject({ loaded: null, diagnostics: [expected] });
  });

  test("once chosen, switches off the others and the mods that build on them", async () => {
    expect(await loadMods(games, session({ gamemode: "x:ball" }))).toMatchObject({ order: ["x:ball"], codes: [] });
    expect(await loadMods(games, session({ gamemode: "modyard:freeroam" }))).toMatchObject({ order: [], codes: [] });
    const named = session({ gamemode: "x:ball", mods: ["x:tracks"] });
    expect(await loadMods(games, named)).toMatchObject({ loaded: null, codes: ["disabled-dependency"] });
  });

  test("from --mods outranks the one in server.toml", async () => {
    const { content } = await loadMods(games, { ...session({ gamemode: "x:ball" }), mods: ["x:tracks"] });
    expect(content.gamemode).toBe("x:race");
  });

  test("gives way when it is broken, unless it was asked for", async () => {
    const mods = [broken("x:ball", GAMEMODE)];
    expect((await loadMods(mods)).content.gamemode).toBe("modyard:freeroam");
    expect((await loadMods([...mods, games[1]])).content.gamemode).toBe("x:race");
    expect(await loadMods(mods, session({ gamemode: "x:ball" }))).toMatchObject({
      loaded: null,
      codes: ["script-error"],
    });
  });

  test("cannot be done without", async () => {
    expect(await loadMods([], session({ exclude: ["modyard:freeroam"] }))).toMatchObject({
      loaded: null,
      codes: ["no-gamemode"],
    });
  });
});

describe("faults", () => {
  test("all come at once: missing, wrong version, conflict, SDK, and a cycle with its whole path", async () => {
    const mods = [
      mod("x:a", `[needs]\n"y:gone" = "^1"\n"x:b" = "^2"\n${conflicts("x:b")}`),
      mod("x:b"),
      mod("x:c", needs("x:e")),
      mod("x:d", needs("x:c")),
      mod("x:e", needs("x:d")),
      mod("x:f", 'sdk = ">=99"'),
    ];
    const { loaded, places, diagnostics } = await loadMods(mods, { mods: ["x:a", "x:c", "x:f"] });
    expect(loaded).toBeNull();
    expect(places).toEqual([
      "missing-dependency x/a/mod.toml:4:1",
      "wrong-version x/a/mod.toml:5:9",
      "conflict x/a/mod.toml:7:1",
      "dependency-cycle x/c/mod.toml:4:1",
      "wrong-sdk x/f/mod.toml:3:7",
    ]);
    expect(diagnostics[0].message).toBe("x:a needs y:gone ^1, which is not installed");
    expect(diagnostics[1].message).toBe("x:a needs x:b ^2, but 1.0.0 is installed");
    expect(diagnostics[3].message).toContain("x:c -> x:e -> x:d -> x:c");
  });

  test("a mod that needs itself is a cycle", async () => {
    expect(await loadMods([mod("x:a", needs("x:a"))])).toMatchObject({ order: [], codes: ["dependency-cycle"] });
  });

  const chain = [broken("x:a"), mod("x:b", needs("x:a")), mod("x:c", needs("x:b")), mod("x:d", wants("x:a"))];

  test("a broken mod that nobody named is left out with its needers, but not its wanters", async () => {
    const { order, codes, loaded, modOf } = await loadMods(chain);
    expect([order, loaded.leftOut]).toEqual([["x:d"], ["x:a", "x:b", "x:c"]]);
    expect(codes).toEqual(["script-error", "broken-dependency", "broken-dependency"]);
    expect(modOf("x:d").dependencies).toEqual([]);
  });

  test("a broken mod that was named, or is needed by one, stops the start", async () => {
    expect((await loadMods(chain, { mods: ["x:a"] })).loaded).toBeNull();
    expect((await loadMods(chain, { mods: ["x:c"] })).loaded).toBeNull();
    expect(await loadMods(chain, { mods: ["x:d"] })).toMatchObject({ order: ["x:d"], codes: [] });
  });

  test("a wanted mod in another version is a warning, and no dependency", async () => {
    const { diagnostics, modOf } = await loadMods([mod("x:a", '[wants]\n"x:b" = "^2"'), mod("x:b")]);
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "wrong-version" }]);
    expect(modOf("x:a").dependencies).toEqual([]);
  });

  test("a conflict costs the mod that declares it, unless only that one was asked for", async () => {
    const mods = [mod("x:a", GAMEMODE + conflicts("x:b")), mod("x:b")];
    expect(await loadMods(mods)).toMatchObject({ order: ["x:b"], codes: ["conflict"] });
    expect(await loadMods(mods, session({ gamemode: "x:a" }))).toMatchObject({ order: ["x:a"], codes: ["conflict"] });
    expect(await loadMods([mod("x:a", '[conflicts]\n"x:b" = "<1"'), mod("x:b")])).toMatchObject({ codes: [] });
    expect(await loadMods([mod("x:a", conflicts("modyard:greybox"))])).toMatchObject({
      order: [],
      codes: ["conflict"],
    });
  });
});
