import { expect, test } from "vitest";
import { LOADER_DEFAULTS, runLoader } from "../../../../host/load/process/run-loader.ts";
import { planReload } from "../../../../host/server/plan-reload.ts";
import { archetype, loadFolder, loadMods } from "../../../support/loading.ts";
import { mod, workshopWith, writeFiles } from "../../../support/workshop.ts";
import { IMPORTS, mapText, preview, STREET, town } from "./support.ts";

const near = (...numbers: number[]) => numbers.map((value) => expect.closeTo(value, 6));

test("points, lines, rectangles, shapes and archetypes stand where their entries say", async () => {
  const props = {
    lamp: { kind: "lamppost", position: [-2, 0], yaw: Math.PI / 2, scale: 2, fields: { glow: "#ffd28a" } },
    rail: { kind: "fence", position: [0, 0], end: [0, 1, 3], seed: 7 },
    bed: { kind: "flower-bed", position: [4, 2, 4], size: [3, 2] },
    ball: { kind: "sphere", position: [1, 1], radius: 2, color: "#f00" },
    crate: { kind: "crate", position: [5, 5] },
  };
  const { byKey, diagnostics, kinds, archetypes, views } = await preview([town(STREET, props, archetype("crate"))]);
  expect(diagnostics).toEqual([]);
  expect(views).toBeNull();
  expect(byKey.lamp).toMatchObject({
    position: [-2, 0, 0],
    approachPoint: near(0, 0, 0),
    bounds: { min: near(-0.1, 0, -0.1), max: near(0.1, 3.2, 0.1) },
    object: { fields: { height: 3.2, glow: "#ffd28a" } },
    archetype: { interact: true, solid: true },
  });
  expect(byKey.rail).toMatchObject({ yaw: -Math.PI / 2, object: { seed: 7, placement: { length: 3, rise: 1 } } });
  expect(byKey.rail.approachPoint).toBeUndefined();
  expect(byKey.bed).toMatchObject({ position: [4, 2, 4], approachPoint: null, archetype: { solid: false } });
  expect(byKey.ball).toMatchObject({ position: [1, 2, 1], archetype: { form: { color: 0xff0000ff } } });
  expect(byKey.crate).toMatchObject({ position: [5, 0.5, 5], archetype: { name: "a:town/archetype/crate" } });
  expect(archetypes.map(({ written }) => written)).toEqual(["crate"]);
  expect(kinds.map(({ written }) => written)).toEqual(["lamppost", "fence", "flower-bed", "rock"]);
  expect(kinds[0]).toMatchObject({
    ...{ category: "lights", snap: 0.5, site: expect.stringMatching(/\/a\/town\/server\.ts:2:25$/) },
    fields: [
      { key: "height", control: "number", min: 2, max: 5, default: 3.2 },
      { key: "glow", control: "color", default: "#ffb46b" },
    ],
  });
});

test("every refused entry is named with its line and its field, and no session opens", async () => {
  const at = { position: [0, 0] };
  const refused = {
    a: [{ kind: "lampost", ...at }, "unknown-kind", 'did you mean "lamppost"'],
    b: [{ kind: "lamppost", ...at, fields: { hieght: 3 } }, "unknown-field", 'field "hieght" did you mean "height"'],
    c: [{ kind: "lamppost", ...at, fields: { height: 9 } }, "bad-field", '"height" must be at most 5, not 9'],
    d: [{ kind: "lamppost", ...at, fields: { glow: "red" } }, "bad-field", '"glow" cannot be "red": a colour is'],
    e: [{ kind: "lamppost", ...at, end: [1, 1] }, "bad-placement", 'no "end"'],
    f: [{ kind: "fence", ...at }, "bad-placement", 'needs an "end"'],
    g: [{ kind: "lamppost", ...at, size: [1, 1] }, "bad-placement", 'no "size"'],
    h: [{ kind: "flower-bed", ...at }, "bad-placement", 'needs a "size"'],
    i: [{ kind: "fence", ...at, end: [1, 1], yaw: 0 }, "bad-placement", 'no "yaw"'],
    j: [{ kind: "rock", ...at, yaw: 1 }, "bad-placement", 'no "yaw"'],
    k: [{ kind: "flower-bed", ...at, size: [1, 1], scale: 1 }, "bad-placement", 'no "scale"'],
    l: [{ kind: "rock", ...at, scale: [1, 2, 1] }, "bad-placement", '"scale" can only be 1'],
    m: [{ kind: "fence", ...at, end: [0, 0] }, "bad-placement", '"end" is at its'],
    n: [{ kind: "lamppost", ...at, height: 3 }, "unknown-key", 'move it into "fields"'],
    o: [{ kind: "box", ...at, end: [1, 1] }, "bad-placement", 'no "end"'],
    p: [{ kind: "box", ...at, fields: { x: 1 } }, "unknown-field", 'no field "x"'],
    q: [{ kind: "lamppost", position: [50, 0] }, "off-map", "no ground"],
  };
  const props = Object.fromEntries(Object.entries(refused).map(([key, [entry]]) => [key, entry]));
  const mods = [town(STREET, { ...props, fine: { kind: "rock", ...at, scale: 1 } })];
  const { loaded, diagnostics } = await loadMods(mods, { map: "green" });
  expect(loaded).toBeNull();
  expect(diagnostics.map(({ line, code, message, hint }) => [line, code, `${message} ${hint}`])).toEqual(
    Object.entries(refused).map(([key, [, code, words]], index) => [
      index + 2,
      code,
      expect.stringMatching(new RegExp(`[".]${key}[".].*${words}`)),
    ]),
  );
  expect(diagnostics.every(({ file }) => file.endsWith("green.json"))).toBe(true);
});

test("a refused declaration is shown in its own file, and costs only its mod", async () => {
  const source = `${IMPORTS}\n\n  defineMapObject("Lamp Post", { build: () => ({}) });`;
  const { places, diagnostics, order } = await loadMods([
    mod("a:bad", "", 'import "./kinds.ts";', { "kinds.ts": source }),
    mod("a:plain", "", 'throw new Error("no loader runs this");'),
  ]);
  expect(places).toEqual(["bad-map-object a/bad/kinds.ts:3:3"]);
  expect(diagnostics[0]).toMatchObject({ hint: 'write "lamp-post"', excerpt: { length: 15 } });
  expect(order).toEqual(["a:plain"]);
});

test("a build that throws, overruns or returns nonsense is a fault of its prop alone", async () => {
  const script = `${IMPORTS}
    defineMapObject("throws", { build() {
      return Entity.spawn("crate"); } });
    defineMapObject("loops", { build() { for (;;); } });
    defineMapObject("nan", { build: () => ({ bounds: { size: [1, NaN, 1] } }) });
    defineMapObject("pointy", { build: () => ({ collider: { shape: cone({ radius: 1, height: 1 }) } }) });
    defineMapObject("fine", { build() { console.log(typeof process, typeof WebAssembly); return { bounds: { size: [1, 1, 1] } }; } });`;
  const entries = ["loops", "throws", "nan", "loops", "pointy", "fine"].map((kind) => ({ kind, position: [0, 0] }));
  const { props, diagnostics } = await preview([town(script, Object.fromEntries(entries.entries()))]);
  expect(props.map(({ key }) => key)).toEqual(["5"]);
  expect(diagnostics.map(({ message, hint }) => `${message} ${hint}`)).toEqual(
    [
      /ran for more than 2000 ms.*server.ts:4/,
      /no world.*server.ts:3:/,
      /bounds.size\[1\].*NaN.*server.ts:5/,
      /ran for more than/,
      /"cone" is for views only/,
      /logs: undefined undefined/,
    ].map((words) => expect.stringMatching(words)),
  );
});

test("the ground and the water are read in the object's own frame", async () => {
  const script = `${IMPORTS}
    defineMapObject("probe", { build: ({ readGroundHeight: ground, findWaterHeight: water }) => {
      console.log(ground(0, 1), ground(0, -1), ground(0, 50), water(0, -1), water(0, 1));
      return { bounds: { size: [1, 1, 1] } };
    } });`;
  const ground = { cells: ["ggg"], heights: ["024"], water: ["200"] };
  const text = mapText({ probe: { kind: "probe", position: [0, 0], yaw: Math.PI / 2 } }, ground);
  const { diagnostics } = await preview([town(script)], { text });
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringMatching(/logs: 1 -1 0 -0.1 null$/)]);
});

test("an entry's seed and view depend on the map's seed and its own name, and on nothing else", async () => {
  const bed = { kind: "flower-bed", position: [0, 0], size: [1, 1] };
  const draw = async (props: Record<string, unknown>, seed: number) => {
    const { views, byKey } = await preview([town(STREET)], { text: mapText(props, { seed }), views: true });
    return views.props.map(([key, view]) => [byKey[key].object.seed, views.views[view][0].offset[0]]);
  };
  const [[a, b], [alone], [reseeded]] = [
    await draw({ a: bed, b: bed }, 1),
    await draw({ b: bed }, 1),
    await draw({ b: bed }, 2),
  ];
  expect(alone).toEqual(b);
  expect(new Set([...a, ...b, ...reseeded]).size).toBe(6);
});

test("a map places the kinds of the mods that it depends on", async () => {
  const props = {
    full: { kind: "a:one/object/rock", position: [0, 0] },
    bare: { kind: "rock", position: [0, 0] },
    far: { kind: "a:three/object/rock", position: [0, 0] },
  };
  const rocks = ["one", "two", "three"].map((name) => mod(`a:${name}`, "", STREET));
  const { diagnostics, byKey } = await preview([
    town(undefined, props, '[needs]\n"a:one" = "*"\n"a:two" = "*"'),
    ...rocks,
  ]);
  expect(Object.keys(byKey)).toEqual(["full"]);
  expect(diagnostics).toMatchObject([{ code: "ambiguous-kind" }, { hint: expect.stringContaining('"a:three" = "*"') }]);
});

test("the loader's process previews unsaved text with its views, and a failing view is drawn as its bounds", async () => {
  const script = `${STREET}
    defineMapObject("sad", { build: () => ({ bounds: { size: [1, 2, 3] } }), view: () => [{ scene: "lamp.glb" }] });`;
  const lamp = { kind: "lamppost", position: [0, 0] };
  const text = mapText({ a: lamp, b: lamp, sad: { kind: "sad", position: [0, 0] } });
  const { views } = await runLoader("previewMap", {
    workshop: workshopWith(town(script)),
    map: "green",
    text,
    views: true,
  });
  expect(views.props.map(([, view]) => view)).toEqual([0, 0, 1]);
  expect(views.views[0].map(({ kind }) => kind)).toEqual(["shape", "shape", "light"]);
  expect(views.views[1]).toMatchObject([{ shape: { size: [1, 2, 3] } }]);
  expect(views.warnings).toEqual([
    { mod: "a:town", message: expect.stringMatching(/"sad" fails.*scenes = \["lamp.glb"\]/) },
  ]);
});

test("a build that hangs the loader itself costs its mod, and nothing else", async () => {
  const script = `${IMPORTS} defineMapObject("tar", { build() { new Array(2 ** 32 - 1).indexOf(1); } });`;
  const manifest = '[declares]\nroles = ["gamemode"]\ndefault_map = "green"';
  const workshop = workshopWith(town(script, { tar: { kind: "tar", position: [0, 0] } }, manifest));
  const loaded = await runLoader("load", { workshop }, { ...LOADER_DEFAULTS, modSeconds: 4 });
  expect(loaded).toMatchObject({ leftOut: ["a:town"], diagnostics: [{ code: "loader-timeout" }] });
});

test("an edit of a script whose views are on the map rebuilds the world, so that pages ask for them again", async () => {
  const rebuilds = async (kind: string) => {
    const props = { one: { kind, position: [0, 0] } };
    const workshop = workshopWith();
    const load = async (script: string) => {
      writeFiles(workshop, town(script, props));
      return (await loadFolder(workshop, { map: "green" })).loaded;
    };
    return planReload(await load(STREET), await load(STREET.replace("#2c2a30", "#ffffff"))).rebuilds;
  };
  expect([await rebuilds("lamppost"), await rebuilds("rock")]).toEqual([true, false]);
});

test.each([
  ["plain text", "a".repeat(16_000), "a".repeat(17_000)],
  ["escaped text", "\u0001".repeat(2700), "\u0001".repeat(2800)],
  ["long numbers", Array(620).fill(-0.0000012345678901234567), Array(640).fill(-0.0000012345678901234567)],
])("fields of %s are limited by their length as JSON, in an entry and from the script", async (_, fits, tooLong) => {
  const script = `${IMPORTS}
    const build = () => ({ bounds: { size: [1, 1, 1] } });
    const note = z.union([z.string(), z.array(z.number())]);
    defineMapObject("note", { fields: z.strictObject({ note }), build });
    defineMapObject("filled", { fields: z.strictObject({ note: z._default(note, ${JSON.stringify(tooLong)}) }), build });`;
  const { props, diagnostics } = await preview([
    town(script, {
      fits: { kind: "note", position: [0, 0], fields: { note: fits } },
      written: { kind: "note", position: [0, 0], fields: { note: tooLong } },
      filled: { kind: "filled", position: [0, 0] },
    }),
  ]);
  expect(props.map(({ key }) => key)).toEqual(["fits"]);
  const message = expect.stringContaining("over its limit of 16 KB");
  expect(diagnostics).toMatchObject([
    { code: "bad-field", message },
    { code: "build-failed", message },
  ]);
});
