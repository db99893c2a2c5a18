import { type ChildProcess, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { needsOfJob } from "../../../host/load/process/job-needs.ts";
import { loaderLaunch } from "../../../host/load/process/loader-launch.ts";
import { CallList, firstStageFor } from "../../../host/runtime/confine/call-list.ts";
import { ALLOW, addFilter, fail } from "../../../host/runtime/confine/filter.ts";
import { describeLayers, findLayers, type Layers } from "../../../host/runtime/confine/layers.ts";
import { type Launch, spawnConfined } from "../../../host/runtime/confine/spawn-confined.ts";
import { distFile, packageRoot } from "../../../host/runtime/package-paths.ts";
import { resolveRuntime } from "../../../host/runtime/resolve-runtime.ts";
import { simulationLaunch } from "../../../host/server/runner/simulation-launch.ts";
import { testsLaunch } from "../../../host/testing/confined-tests.ts";
import { needsEveryLayer } from "../../support/confinement.ts";
import { startFleetNode } from "../../support/fleet.ts";
import { childOf, isRunning } from "../../support/processes.ts";
import { sessionOf } from "../../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

const PROBE = fileURLToPath(new URL("probe.cjs", import.meta.url));
const runtime = await resolveRuntime();
const all = findLayers() as Layers;

needsEveryLayer();
afterEach(() => void vi.unstubAllEnvs());

/** Each real launch, and the one folder that is meant for it to write to. A file's path stands for inspecting it. */
function launchOf(kind: string, layers: Layers, workshop: string, cache: string): [Launch, string] {
  const scripts = join(cache, "scripts-confined");
  if (kind === "load" || kind === "check")
    return [loaderLaunch(runtime, needsOfJob(kind, { workshop }), 512, layers), scripts];
  if (kind.includes(".")) {
    const job = needsOfJob("inspect", { file: join(workshop, kind) });
    return [loaderLaunch(runtime, job, 512, layers), scripts];
  }
  if (kind === "tests") {
    const scratch = folderWith();
    return [
      testsLaunch(runtime, { id: "a:m", root: workshop, folder: join(workshop, "a/m") }, scratch, layers),
      scratch,
    ];
  }
  // Native code is not bound by Node's permission model, so neither is the probe.
  const launch = simulationLaunch(runtime, layers);
  return [{ ...launch, flags: launch.flags.filter((flag) => !/^--(permission|allow-)/.test(flag)) }, folderWith()];
}

/** What the probe tried, and what of that it could do. With no `layers` it is the control, launched as any program is. */
async function probe(kind: string, layers: Layers | null) {
  const outside = folderWith({ secret: "swordfish", spare: "" });
  const workshop = workshopWith(mod("a:m", "", undefined, { spare: "x" }));
  writeFiles(workshop, { "a/m/a.tmx": "", "loose/a.tmx": "", "loose/a.glb": "" });
  symlinkSync(outside, join(workshop, "a/m/link"));
  const cache = folderWith({ "compiled/a": "", "scripts/a": "" });
  vi.stubEnv("MODYARD_CACHE", cache).stubEnv("MODYARD_PASSWORD", "swordfish");
  const [tcp, udp, unix] = [createServer().listen(0, "127.0.0.1"), createSocket("udp4"), join(outside, "socket")];
  const listeners = [tcp, udp.bind(0, "127.0.0.1"), createServer().listen(unix)];
  // With no capabilities, like the probe, so that root's alone do not keep the two apart.
  const bare = { ...all, landlock: 0, seccomp: false, read: [] };
  const idle = ["-e", "console.log(); setTimeout(() => {}, 60_000)"];
  const bystander = spawnConfined({ node: runtime.node, flags: [], env: {}, confinement: bare }, idle, ["pipe"]);
  onTestFinished(() => {
    bystander.kill("SIGKILL");
    for (const listener of listeners) listener.close();
  });
  await Promise.all([...listeners.map((listener) => once(listener, "listening")), once(bystander.stdout, "data")]);

  const [launch, writable] = launchOf(kind, layers ?? all, workshop, cache);
  const given = JSON.stringify({
    ...{ outside, workshop, cache, writable, unix, tcp: tcp.address().port, udp: udp.address().port },
    product: distFile("guest.js"),
    tool: join(packageRoot, `node_modules/@esbuild/linux-${process.arch}/bin/esbuild`),
    bystander: bystander.pid,
  });
  const confinement = layers && { ...launch.confinement, read: [...launch.confinement.read, PROBE] };
  const env = layers ? launch.env : process.env;
  return JSON.parse(await outputOf(spawnConfined({ ...launch, env, confinement }, [PROBE, given], ["pipe", "pipe"])));
}

async function outputOf(child: ChildProcess) {
  const [output, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect(status, errors).toBe(0);
  return output;
}

test("a probe that is not confined can do all that it tries", async () => {
  const { tried, allowed } = await probe("load", null);
  // Yama, where it is on, lets only root trace a process that is not a descendant.
  const expected = tried.filter(
    (name) => name !== "openOthersMemory" || process.getuid() === 0 || allowed.includes(name),
  );
  expect(allowed).toEqual(expected);
});

const LOADER = ["readProduct", "readWorkshop", "writeOwnFolder", "runTool"];
const NEEDED = {
  simulation: ["readProduct"],
  load: LOADER,
  check: [...LOADER, "readOthersCommand"],
  tests: [...LOADER, "readOthersCommand"],
};
const READING = ["readWorkshop", "readOutside", "readOutsideOnThread", "readOutsideByLink", "listOutside"];
const WRITING = ["writeOutside", "writeWorkshop", "writeCompiledCode", "writeOthersScripts", "removeOutside"];

describe.each(Object.entries(NEEDED))("a probe launched as for %s", (kind, needed) => {
  const supervises = kind === "check" || kind === "tests";
  const allowedUnder = async (layers: Partial<Layers>) => new Set((await probe(kind, { ...all, ...layers })).allowed);

  test("can do only what that needs", async () => {
    expect(await allowedUnder({})).toEqual(new Set(needed));
  });

  test.each([1, 5])("under Landlock %i gains signals if it supervises, and nothing else", async (landlock) => {
    expect(await allowedUnder({ landlock })).toEqual(new Set([...needed, ...(supervises ? ["signalOther"] : [])]));
  });

  test("without seccomp still has no files, TCP, programs or signals", async () => {
    const open = ["changeMode", "connectUnix", "sendUdp"];
    expect(await allowedUnder({ seccomp: false })).toEqual(new Set([...needed, ...open]));
  });

  test("without Landlock still has no network", async () => {
    const allowed = await allowedUnder({ landlock: 0 });
    const expected = new Set([
      ...["readProduct", ...READING, "readOthersEnvironment", "readOthersCommand"],
      ...(kind === "simulation" ? [] : ["runTool", "runShell"]),
      ...(supervises ? ["signalOther"] : []),
      ...(kind === "tests" ? ["writeOwnFolder", ...WRITING] : []),
    ]);
    // Whether the tests can do this is then up to Yama.
    if (kind === "tests") allowed.delete("openOthersMemory");
    expect(allowed).toEqual(expected);
  });
});

test.each([
  ["a/m/a.tmx", ["readWorkshop"]],
  ["loose/a.glb", []],
  ["loose/a.tmx", [...READING, "readOthersCommand"]],
])("a probe launched as for inspecting %s can only read", async (file, reads) => {
  expect(new Set((await probe(file, all)).allowed)).toEqual(new Set(["readProduct", ...reads]));
});

test.each([
  [5, ["signalOther"]],
  [3, ["signalOther", "connectTcp", "listenTcp"]],
])("a probe under Landlock %i alone gains %j too", async (landlock, gained) => {
  const { allowed } = await probe("simulation", { ...all, landlock, seccomp: false });
  expect(new Set(allowed)).toEqual(new Set(["readProduct", "changeMode", "connectUnix", "sendUdp", ...gained]));
});

test("every thread of a real simulation is under the filter, and it has no io_uring and none of root's powers", async () => {
  await sessionOf([]);
  const proc = `/proc/${childOf(process.pid, "simulation")}`;
  const filters = (status: string) => Number(/^Seccomp_filters:\s(\d+)/m.exec(readFileSync(status, "utf8"))[1]);
  const threads = readdirSync(`${proc}/task`);
  expect(threads.length).toBeGreaterThan(4);
  for (const thread of threads) expect(filters(`${proc}/task/${thread}/status`)).toBe(filters("/proc/self/status") + 1);
  expect(readFileSync(`${proc}/status`, "utf8")).toMatch(/^CapPrm:\s0+[02]$.*^NoNewPrivs:\s1$/ms);
  expect(readdirSync(`${proc}/fd`).map((fd) => readlinkSync(`${proc}/fd/${fd}`))).not.toContain(
    "anon_inode:[io_uring]",
  );
});

test("what a confined process has started ends with it, even if that tried to leave its group", async () => {
  const launch = loaderLaunch(runtime, needsOfJob("load", { workshop: workshopWith() }), 512);
  const leave = `const child = child_process.spawn(process.execPath, ["-e", "setTimeout(() => {}, 60_000)"], { detached: true });
    console.log(String(child.pid));`;
  const parent = spawnConfined(launch, ["-e", leave], ["pipe", "ignore"]);
  const pid = Number(await once(parent.stdout, "data"));
  expect(isRunning(pid)).toBe(true);
  parent.kill("SIGKILL");
  await expect.poll(() => isRunning(pid), { timeout: 20_000 }).toBe(false);
});

/** Runs Node where these system calls fail as they do in a kernel that lacks them. */
function nodeWithout(calls: readonly string[], args: readonly string[], action = fail(38)) {
  const list = new CallList(all.arch);
  list.call("prctl", [38, 1]);
  addFilter(list, Object.fromEntries(calls.map((name) => [name, action])), ALLOW);
  list.exec(runtime.node, args, process.env);
  const child = spawn(firstStageFor(all.arch), { detached: true });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.write(list.toBytes());
  return child;
}

test.each([
  [[], /^Confinement: Landlock \d+ and seccomp\.$/m],
  [["seccomp"], /^Confinement: Landlock \d+ only\./m],
  [["landlock_create_ruleset"], /^Confinement: seccomp only\./m],
  [["landlock_create_ruleset", "seccomp"], /^Confinement: none\. This system offers neither/m],
])("on a kernel that lacks %j, a host bundles and runs a mod, and says what is in force", async (calls, line) => {
  vi.stubEnv("MODYARD_CACHE", folderWith());
  const workshop = workshopWith(mod("a:m", "", 'export function init() { console.log("it runs"); }'));
  const host = nodeWithout(calls, [distFile("cli.js"), "host", "--workshop", workshop, "--port", "0", "--no-save"]);
  let output = "";
  for (const stream of [host.stdout, host.stderr]) stream.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 30_000 }).toMatch(/(?=.*it runs)(?=.*to play)/s);
  expect(output).toMatch(line);
  host.kill("SIGTERM");
  await once(host, "close");
});

test("under a filter that kills a process for asking, as systemd's does, a host starts with no layer", async () => {
  const kill = [0x06, 0x8000_0000];
  const args = [distFile("cli.js"), "host", "--workshop", workshopWith(), "--port", "0", "--no-save"];
  const host = nodeWithout(["landlock_create_ruleset"], args, kill);
  let output = "";
  host.stdout.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 30_000 }).toMatch(/^Confinement: none\..*to play/ms);
  host.kill("SIGTERM");
  await once(host, "close");
});

test("where a layer is offered and cannot be applied, no mod is read", async () => {
  const child = nodeWithout(["landlock_restrict_self"], [distFile("cli.js"), "check", "--workshop", workshopWith()]);
  const [output, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect(output + errors).toContain("could not start a confined process, because landlock_restrict_self failed");
  expect(status).toBe(1);
});

test("a fleet's node says what is in force", async () => {
  const node = await startFleetNode(["--workshop", workshopWith()]);
  onTestFinished(() => node.signal("SIGINT"));
  expect(node.logs).toContainEqual(expect.objectContaining({ message: describeLayers() }));
});

test("the user can switch it off, and is told so", () => {
  vi.stubEnv("MODYARD_CONFINEMENT", "off");
  expect(simulationLaunch(runtime).confinement).toBeNull();
  expect(describeLayers()).toBe("Confinement: none, because MODYARD_CONFINEMENT is off.");
});
