import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cacheFolder } from "../../host/runtime/cache-folder.ts";
import { fakeInstall } from "./fake-install.ts";

const RAN = { status: 0, stdout: "ran\n" };
const NODE = `node-24-${process.platform}-${process.arch}`;

// The stand-ins for npm and conda are scripts with a #! line.
describe.skipIf(process.platform === "win32")("finding a runtime", () => {
  test("a Node that fits is used as it is, in the same process, with nothing fetched or said", async () => {
    const install = fakeInstall({ cli: "console.log(process.pid)", tools: ["npm", "micromamba"] });
    const { child, ended } = install.start();
    expect(await ended).toMatchObject({ status: 0, stdout: `${child.pid}\n`, stderr: "" });
    expect(install.calls()).toEqual([]);
  });

  test("on an old Node, isolated-vm comes from npm and Node from conda-forge, once", async () => {
    const install = fakeInstall({ oldNode: true, installed: "none", tools: ["npm", "micromamba"] });
    const first = await install.run();
    expect(first).toMatchObject(RAN);
    expect(first.stderr).toMatch(/fetching isolated-vm 7.0.2 from npm.*\n.*fetching Node 24 from conda-forge/);
    expect(await install.run()).toMatchObject({ ...RAN, stderr: "" });
    expect(install.calls()).toEqual([
      { tool: "npm", name: "isolated-vm", args: expect.arrayContaining(["--ignore-scripts"]) },
      { tool: "micromamba", name: "nodejs=24", args: expect.arrayContaining(["conda-forge", "--override-channels"]) },
    ]);
  });

  test.each([
    ["there is no conda client", ["npm"]],
    ["the conda client fails", ["conda", "npm"]],
  ])("Node comes from npm when %s", async (_, tools) => {
    const install = fakeInstall({ oldNode: true, tools });
    expect(await install.run([], { FAILING: "conda" })).toMatchObject(RAN);
    expect(install.calls().map(({ tool }) => tool)).toEqual(tools);
  });

  test("when nothing can be fetched, it gives each reason and the remedy, and leaves nothing behind", async () => {
    const install = fakeInstall({ oldNode: true, tools: ["mamba"] });
    const { status, stdout, stderr } = await install.run([], { FAILING: "mamba" });
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toMatch(/mamba is offline\nFrom npm: npm was not found\nInstall Node 24/);
    expect(readdirSync(join(install.root, "cache/runtime", NODE))).toEqual([]);
  });

  test.each(["5.0.4", "6.12.0", "7.0.1", "7.0.2-rc.1"])("isolated-vm %s is never used", async (installed) => {
    const { status, stderr } = await fakeInstall({ installed }).run();
    expect(status).toBe(1);
    expect(stderr).toContain("could not fetch isolated-vm");
  });

  test("a later isolated-vm is kept, and with no prebuild for this platform it says how to compile one", async () => {
    const { status, stderr } = await fakeInstall({ installed: "7.0.10" }).run();
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: isolated-vm.* has no prebuild for .*\n.*C\+\+ compiler/);
  });

  test("a fetch that was cut off is not trusted", async () => {
    const install = fakeInstall({ oldNode: true, tools: ["micromamba"] });
    expect(await install.run([], { INTERRUPT: "1" })).toMatchObject({ signal: "SIGKILL" });
    expect(await install.run()).toMatchObject(RAN);
    expect(install.calls()).toHaveLength(2);
  });

  test("processes that race for an empty cache all run", async () => {
    const install = fakeInstall({ oldNode: true, installed: "none", tools: ["npm"] });
    expect(await Promise.all([install.run(), install.run(), install.run()])).toMatchObject([RAN, RAN, RAN]);
    expect(await install.run()).toMatchObject({ ...RAN, stderr: "" });
  });

  test("MODYARD_NODE is used instead of a fetch, and a wrong one is refused by name", async () => {
    const install = fakeInstall({ oldNode: true });
    expect(await install.run([], { MODYARD_NODE: process.execPath })).toMatchObject({ ...RAN, stderr: "" });
    const { status, stderr } = await install.run([], { MODYARD_NODE: join(install.root, "missing") });
    expect(status).toBe(1);
    expect(stderr).toMatch(/MODYARD_NODE is ".*missing", which cannot run mods: .* was not found\nSet it to/);
  });

  test("a cache that cannot be written names the setting that moves it", async () => {
    const install = fakeInstall({ oldNode: true, tools: ["npm"] });
    const { stderr } = await install.run([], { MODYARD_CACHE: join(install.root, "old-node.cjs") });
    expect(stderr).toMatch(/cannot write to its cache.*\nSet MODYARD_CACHE/);
  });
});

test.each([
  ["linux", { HOME: "/home/a" }, "/home/a/.cache/modyard"],
  ["linux", { HOME: "/home/a", XDG_CACHE_HOME: "/c" }, "/c/modyard"],
  ["linux", { HOME: "/home/a", XDG_CACHE_HOME: "relative" }, "/home/a/.cache/modyard"],
  ["darwin", { HOME: "/Users/a" }, "/Users/a/Library/Caches/modyard"],
  ["win32", { LOCALAPPDATA: "C:\\Local" }, "C:\\Local\\modyard\\Cache"],
])("on %s with %j the cache is %s", (platform, env, folder) => {
  expect(cacheFolder(env, platform)).toBe(folder);
});
