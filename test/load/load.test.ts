import { spawn } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isError } from "../../host/formats/diagnostic.ts";
import { ContentError } from "../../host/load/content-error.ts";
import { load, loadForPeer } from "../../host/load/load.ts";
import { LOADER_DEFAULTS, runLoader } from "../../host/load/process/run-loader.ts";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { bundledWorkshop } from "../../host/runtime/package-paths.ts";
import { glbOf } from "../support/glb.ts";
import { reachedFrom, readImports } from "../support/imports.ts";
import { archetype, loadFolder } from "../support/loading.ts";
import { childrenNamed } from "../support/processes.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const GLB = glbOf([{ name: "cap", box: [1, 1, 1] }]);
const modelled = (id: string, script = "export function init() {}") =>
  mod(id, archetype("x", 'scene = "x.glb"'), script, { "x.glb": GLB });

test("the loader process gives what loading in this one does", async () => {
  const workshop = workshopWith(modelled("a:b"), mod("a:broken", "oops = 1"));
  const loaded = await load({ workshop });
  expect(loaded).toEqual((await loadWorkshop({ workshop })).loaded);
  expect(loaded).toMatchObject({ leftOut: ["a:broken"] });
  expect(loaded.content.scenes[0].scene.triangles).toBe(12);
});

test("a start that is refused rejects with every diagnostic, and a message that can be printed", async () => {
  const error = await load({ workshop: workshopWith(mod("a:b", "oops = 1")), mods: ["a:b", "a:gone"] }).catch((e) => e);
  expect(error).toBeInstanceOf(ContentError);
  expect(error.diagnostics.map(({ code }) => code).sort()).toEqual(["unknown-key", "unknown-mod"]);
  expect(error.message).toContain("3 | oops = 1");
});

test("the calling side loads no parser", () => {
  const packages = reachedFrom("host/load/load.ts", readImports(["host"])).filter(
    ({ local, typeOnly }) => !local && !typeOnly,
  );
  expect(packages.map(({ to }) => to).filter((name) => !name.startsWith("node:"))).toEqual([]);
});

test.each([
  [undefined, "tutorial:village/map/village"],
  [["tutorial:balloons"], "modyard:greybox/map/flat"],
  [["games:race"], "modyard:greybox/map/flat"],
  [["tutorial:meadow"], "tutorial:meadow/map/meadow"],
  [["tutorial:rabbit-year"], "tutorial:meadow/map/meadow"],
])("with --mods %j the bundled workshop opens %s, and warns of nothing", async (mods, map) => {
  const { content, diagnostics } = await loadFolder(bundledWorkshop, { mods });
  expect([content.map.name, diagnostics]).toEqual([map, []]);
});

test("the bundled workshop has no errors", async () => {
  expect((await loadFolder(bundledWorkshop)).diagnostics.filter(isError)).toEqual([]);
});

test("a disabled mod's files are never opened, its manifest aside", async () => {
  const workshop = workshopWith(modelled("a:on"), modelled("a:off"));
  const spies = [vi.spyOn(fs, "readFileSync"), vi.spyOn(fs, "openSync")];
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  (await loadFolder(workshop, { config: { session: { exclude: ["a:off"] } } })).describeMods(true);
  (await loadFolder(workshop, { mods: ["a:on"] })).describeMods(true);
  const opened = spies.flatMap(({ mock }) => mock.calls.map(([path]) => relative(workshop, String(path))));
  expect(new Set(opened.filter((path) => path.startsWith("a/")))).toEqual(
    new Set(["a/on/mod.toml", "a/on/x.glb", "a/on/server.ts", "a/off/mod.toml"]),
  );
});

test("a peer reads its own copies of the host's mods, with no scripts, dependencies or server.toml", async () => {
  const host = await loadFolder(workshopWith(modelled("a:b")));
  const workshop = workshopWith(
    modelled("a:b", "not a script ("),
    mod("a:stale", `[needs]\n"a:gone" = "*"\n${archetype("ok")}${archetype("x", 'scene = "gone.glb"')}`),
    mod("a:extra", "oops"),
    { "server.toml": "oops" },
  );
  const peer = await loadForPeer({ workshop, mods: ["modyard:greybox", "a:b", "a:stale", "a:gone", "../..:x"] });
  expect(peer.mods.map(({ id }) => id)).toEqual(["modyard:greybox", "a:b", "a:stale"]);
  expect(host.modOf("a:b")).toMatchObject(peer.mods[1]);
  expect(peer.archetypes.map(({ name }) => name)).toEqual(["a:b/archetype/x", "a:stale/archetype/ok"]);
  expect(peer.scenes).toEqual(host.content.scenes.slice(0, 1));
  expect(peer.diagnostics).toMatchObject([{ code: "missing-file" }]);
});

describe("a loader that fails", () => {
  const faulty = { ...LOADER_DEFAULTS, program: fileURLToPath(new URL("faulty-loader.ts", import.meta.url)) };
  const blamed = (code: string, file: string) => ({
    code,
    file: expect.stringContaining(file),
    message: expect.stringContaining("a:bad"),
  });

  test.each([
    ["HANG", { modSeconds: 2 }, "loader-timeout"],
    ["CRASH", {}, "loader-crash"],
    ["HOARD", { memoryMb: 500 }, "loader-crash"],
  ])("by a %s blames the mod and the file, and starts without that mod", async (word, options, code) => {
    const workshop = workshopWith(mod("a:bad", `# FAULT-${word}`), mod("a:good"));
    const outcome = await runLoader("load", { workshop }, { ...faulty, ...options });
    expect(outcome).toMatchObject({ leftOut: ["a:bad"], diagnostics: [blamed(code, "a/bad/mod.toml")] });
  });

  test("among scripts that are bundled together finds the one at fault, and refuses the start if it was named", async () => {
    const workshop = workshopWith(mod("a:a", "", ""), mod("a:bad", "", "// FAULT-CRASH"), mod("a:c", "", ""));
    const outcome = await runLoader("load", { workshop, mods: ["a:a", "a:bad", "a:c"] }, faulty);
    expect(outcome).toEqual({ diagnostics: [expect.objectContaining(blamed("loader-crash", "a/bad/server.ts"))] });
  });

  test("again and again gives up", async () => {
    const workshop = workshopWith(...["a:a", "a:b", "a:c"].map((id) => mod(id, "# FAULT-CRASH")));
    const outcome = await runLoader("load", { workshop }, { ...faulty, abandonedMods: 1 });
    expect(outcome).toEqual({ diagnostics: Array(2).fill(expect.objectContaining({ code: "loader-crash" })) });
  });

  test.skipIf(process.platform !== "linux")("ends when its parent is killed, even while it is stuck", async () => {
    const workshop = workshopWith(mod("a:bad", "# FAULT-HANG FAULT-NAME"));
    const program = `import { runLoader } from "${new URL("../../host/load/process/run-loader.ts", import.meta.url)}";
      await runLoader("load", ${JSON.stringify({ workshop })}, ${JSON.stringify(faulty)});`;
    const parent = spawn(process.execPath, ["--input-type=module", "--eval", program]);
    onTestFinished(() => void parent.kill("SIGKILL"));
    const patience = { timeout: 20_000 };
    const pid = await vi.waitUntil(() => childrenNamed(parent.pid, "stuck-loader")[0], patience);
    // A process that has ended has no program, even if nobody has collected it yet.
    const isRunning = () => fs.existsSync(`/proc/${pid}/exe`);
    expect(isRunning()).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(isRunning, patience).toBe(false);
  });
});
