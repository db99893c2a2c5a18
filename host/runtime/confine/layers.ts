import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { forShell } from "../for-shell.ts";
import { CallList, firstStageFor } from "./call-list.ts";
import type { Architecture } from "./system-calls.ts";

/** The kernel features that confine a process. At least one of Landlock and seccomp is available. */
export interface Layers {
  readonly arch: Architecture;
  /** The version of Landlock's ABI, or 0 for none. */
  readonly landlock: number;
  readonly seccomp: boolean;
}

export const SECCOMP_SET_MODE_FILTER = 1;
const LANDLOCK_CREATE_RULESET_VERSION = 1;

let kernelLayers: Layers | undefined;

/** The layers that the kernel supports. Null if there are none, or if the user has switched confinement off. */
export function findLayers(): Layers | null {
  const arch = findArchitecture();
  if (!arch || isSwitchedOff()) return null;
  kernelLayers ??= askKernel(arch);
  return kernelLayers.landlock > 0 || kernelLayers.seccomp ? kernelLayers : null;
}

/** One line about confinement, which a host prints as it starts. */
export function describeLayers(layers: Layers | null = findLayers()): string {
  if (!layers) {
    if (!findArchitecture()) return "Confinement: none. It needs Linux on x86-64 or arm64.";
    if (isSwitchedOff()) return "Confinement: none, because MODYARD_CONFINEMENT is off.";
    return "Confinement: none. This system offers neither Landlock nor seccomp.";
  }
  const { landlock, seccomp } = layers;
  if (!seccomp) return `Confinement: Landlock ${landlock} only. Without seccomp, the network is not shut off.`;
  if (!landlock) return "Confinement: seccomp only. Without Landlock, your files are not hidden.";
  return `Confinement: Landlock ${landlock} and seccomp.`;
}

function findArchitecture(): Architecture | undefined {
  const { platform, arch } = process;
  return platform === "linux" && (arch === "x64" || arch === "arm64") ? arch : undefined;
}

function isSwitchedOff(): boolean {
  return process.env.MODYARD_CONFINEMENT === "off";
}

function askKernel(arch: Architecture): Layers {
  const list = new CallList(arch);
  const at = list.put(new Uint8Array(8));
  list.attempt("landlock_create_ruleset", [0, 0, LANDLOCK_CREATE_RULESET_VERSION], { at });
  // A kernel that supports filters fails this call with EFAULT, because the filter's address is null.
  list.attempt("seccomp", [SECCOMP_SET_MODE_FILTER, 0, 0], { at: at + 4 });
  list.call("write", [1, at, 8]);
  list.call("exit_group", [0]);
  const program = firstStageFor(arch);
  const { stdout, error, signal } = spawnSync(program, { input: list.toBytes(), env: {} });
  // A systemd unit whose SystemCallFilter lacks @sandbox ends a process for asking.
  if (signal === "SIGSYS") return { arch, landlock: 0, seccomp: false };
  if (stdout?.length !== 8) {
    throw new Error(
      `Modyard cannot run the program that confines mods (${error?.message ?? signal}). ` +
        `Run chmod +x ${forShell(program)}, or install Modyard again on a disk that is not mounted noexec. ` +
        "To go without, set MODYARD_CONFINEMENT=off.",
    );
  }
  const landlock = Math.max(0, stdout.readInt32LE(0));
  return { arch, landlock, seccomp: stdout.readInt32LE(4) === -constants.errno.EFAULT };
}

/** What a confined process may do, beyond running Node and using the descriptors that it is given. */
export interface Permissions {
  /** Files, and folders with all that is in them. Links are followed here, and a path that is not there is skipped. */
  readonly read: readonly string[];
  /** Folders whose names it may see, at any depth, without reading a file. */
  readonly list?: readonly string[];
  /** Folders that it may read and change. Nothing that is not confined may ever run what is in them. */
  readonly write?: readonly string[];
  /** The programs that it may start. With none, it cannot make a process at all. */
  readonly run?: readonly string[];
  /**
   * Whether it monitors and kills the processes that it starts. It may then read /proc and send signals. Only from
   * version 6 does Landlock limit the signals to those processes.
   */
  readonly supervises?: boolean;
}
