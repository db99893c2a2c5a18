import type { ChildProcess } from "node:child_process";
import { closeSync, mkdtempSync, openSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_PHYSICS, type PhysicsBuild } from "../../content/physics-build.ts";
import { attempt } from "../../runtime/attempt.ts";
import { CHANNEL_STDIO } from "../../runtime/channel.ts";
import { spawnConfined } from "../../runtime/confine/spawn-confined.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { removePath } from "../../runtime/remove-path.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import { simulationLaunch } from "./simulation-launch.ts";

interface Spawned {
  readonly child: ChildProcess;
  /** The caller closes it once the process has ended. */
  readonly activityFd: number;
}

let early: Spawned | undefined;

/** Starts a simulation's process, or takes the one that `spawnEarly` has started. */
export function spawnSimulation(runtime: Runtime, physics: PhysicsBuild): Spawned {
  if (early && physics === DEFAULT_PHYSICS) {
    const taken = early;
    early = undefined;
    return taken;
  }
  const launch = simulationLaunch(runtime);
  const program = distFile(physics === "simd" ? "simulation.js" : "plain-simulation.js");
  const args = [program, String(process.pid), runtime.isolatedVm];
  const activityFd = openScratchFile();
  return { child: spawnConfined(launch, args, ["ignore", "pipe", CHANNEL_STDIO, activityFd]), activityFd };
}

/** Starts the process for this program's first session. The returned function ends it, unless a session has taken it. */
export function spawnEarly(runtime: Runtime): () => void {
  function discard(): void {
    if (!early) return;
    early.child.kill("SIGKILL");
    closeSync(early.activityFd);
    early = undefined;
  }
  // After a failure the session starts a process of its own, and reports what is wrong.
  early = attempt(() => spawnSimulation(runtime, DEFAULT_PHYSICS));
  early?.child.on("error", discard).on("exit", discard);
  return discard;
}

/** Opens a file and unlinks it, so that nothing is left behind however the host ends. */
function openScratchFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "modyard-"));
  const fd = openSync(join(folder, "activity"), "w+");
  removePath(folder);
  return fd;
}
