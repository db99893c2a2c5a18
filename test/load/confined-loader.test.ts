import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { load } from "../../host/load/load.ts";
import { needsOfJob } from "../../host/load/process/job-needs.ts";
import { loaderLaunch } from "../../host/load/process/loader-launch.ts";
import { LOADER_DEFAULTS, runLoader } from "../../host/load/process/run-loader.ts";
import { WarmLoader } from "../../host/load/process/warm-loader.ts";
import { CHANNEL_FD, CHANNEL_STDIO } from "../../host/runtime/channel.ts";
import { spawnConfined } from "../../host/runtime/confine/spawn-confined.ts";
import { resolveRuntime } from "../../host/runtime/resolve-runtime.ts";
import { serve } from "../../host/server/hosting.ts";
import { HostSession } from "../../host/server/session.ts";
import { needsEveryLayer } from "../support/confinement.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

afterEach(() => void vi.unstubAllEnvs());

test("a loader that stays follows links that are added, and files and folders that are replaced", async () => {
  const [workshop, elsewhere] = [workshopWith(mod("a:m")), workshopWith(mod("x:one", "", ""), mod("x:two"))];
  const config = join(folderWith({ "server.toml": '[session]\nname = "first"' }), "server.toml");
  const loader = new WarmLoader({ workshop, config });
  onTestFinished(() => loader.close());
  const ids = async () => (await loader.load()).content.mods.map(({ id }) => id).filter((id) => !/^modyard:/.test(id));
  expect(await ids()).toEqual(["a:m"]);

  symlinkSync(join(elsewhere, "x/one"), join(workshop, "a/one"), "junction");
  expect(await ids()).toEqual(["a:m", "a:one"]);
  symlinkSync(join(elsewhere, "x"), join(workshop, "b"), "junction");
  expect(await ids()).toEqual(["a:m", "a:one", "b:one", "b:two"]);

  writeFileSync(`${config}.new`, '[session]\nname = "second"');
  renameSync(`${config}.new`, config);
  expect((await loader.load()).config.session.name).toBe("second");

  rmSync(workshop, { recursive: true });
  writeFiles(workshop, mod("c:m"));
  expect(await ids()).toEqual(["c:m"]);
});

describe("a confined loader", () => {
  needsEveryLayer();

  test("keeps its scripts apart, and marks their use", async () => {
    const cache = folderWith();
    vi.stubEnv("MODYARD_CACHE", cache);
    const workshop = workshopWith(mod("a:m", "", "export function init() {}"));
    await load({ workshop });
    expect(readdirSync(cache)).toEqual(["compiled", "scripts-confined"]);
    const entries = readdirSync(join(cache, "scripts-confined")).map((name) => join(cache, "scripts-confined", name));
    for (const entry of entries) utimesSync(entry, 1, 1);
    await load({ workshop });
    expect(Math.min(...entries.map((entry) => statSync(entry).mtimeMs))).toBeGreaterThan(1000);
    expect(entries).not.toEqual([]);
  });

  async function loadWarm(request) {
    const loader = new WarmLoader(request);
    await loader.load().finally(() => loader.close());
  }

  test.each([load, loadWarm])(
    "starts from compiled code that another process made, and makes none (%#)",
    async (load) => {
      const cache = folderWith();
      vi.stubEnv("MODYARD_CACHE", cache);
      const workshop = workshopWith(mod("a:m", "", "export function init() {}"));
      await load({ workshop });
      const launch = loaderLaunch(await resolveRuntime(), needsOfJob("load", { workshop }), LOADER_DEFAULTS.memoryMb);
      const env = { ...launch.env, NODE_DEBUG_NATIVE: "COMPILE_CACHE" };
      const args = [LOADER_DEFAULTS.program, `${process.pid}`];
      const loader = spawnConfined({ ...launch, env }, args, ["ignore", "pipe", CHANNEL_STDIO]);
      loader.stdio[CHANNEL_FD].end();
      expect(await text(loader.stderr)).toMatch(/cache for ESM \S+\/loader\.js was accepted/);

      const [version] = readdirSync(join(cache, "compiled")).filter((name) => name.startsWith("v"));
      const folder = join(cache, "compiled", version);
      for (const name of readdirSync(folder)) rmSync(join(folder, name));
      await load({ workshop });
      expect(readdirSync(folder)).toEqual([]);
    },
  );
});

describe("a loader that lies", () => {
  const lying = { ...LOADER_DEFAULTS, program: fileURLToPath(new URL("lying-loader.ts", import.meta.url)) };
  const refusal = (code: string) => ({ diagnostics: [expect.objectContaining({ code })] });

  test("has no say in where the host listens", async () => {
    const request = { workshop: workshopWith(), port: 0 };
    const loaded = await load(request);
    const config = { ...loaded.config, network: { ...loaded.config.network, bind: "127.0.0.2" } };
    const hosting = await serve(
      await HostSession.open({ ...request, onLog() {}, load: async () => ({ ...loaded, config }) }),
    );
    onTestFinished(hosting.close);
    expect(new URL(hosting.listener.url).hostname).toBe("127.0.0.1");
  });

  test("cannot have typings written outside their mod", async () => {
    const workshop = workshopWith(mod("a:m"));
    const lie = { typings: [{ id: "a:m", folder: folderWith() }] };
    expect(await runLoader("typings", { workshop, lie }, lying)).toEqual(refusal("loader-crash"));
  });

  test("cannot name an archive's folder by way of a version", async () => {
    const answerTo = (after: string) =>
      runLoader("validate", { workshop: workshopWith(), lie: { versions: new Map([["a:m", { after }]]) } }, lying);
    expect(await answerTo("1.0.0-rc.1+b")).toHaveProperty("versions");
    expect(await answerTo("1/../../x")).toEqual(refusal("loader-crash"));
  });

  test.each(["placeProps", "previewMap"])("cannot have %s write to anything but a map of a mod", async (job) => {
    const [workshop, outside] = [workshopWith(mod("a:m")), folderWith({ "maps/a.json": "" })];
    mkdirSync(join(workshop, "a/m/maps"));
    symlinkSync(join(outside, "maps/a.json"), join(workshop, "a/m/maps/link.json"));
    const answerTo = (file: string) => runLoader(job, { workshop, lie: { file } }, lying);
    expect(await answerTo(join(workshop, "a/m/maps/new.json"))).toHaveProperty("file");
    expect(await answerTo(join(workshop, "a/m/maps/a.test.ts"))).toEqual(refusal("loader-crash"));
    expect(await answerTo(join(outside, "maps/a.json"))).toEqual(refusal("loader-crash"));
    expect(await answerTo(join(workshop, "a/m/maps/link.json"))).toEqual(refusal("outside-mod"));
  });
});
