import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { attempt } from "../attempt.ts";
import { CallList, firstStageFor, uint32s } from "./call-list.ts";
import { addLandlock } from "./landlock.ts";
import type { Layers, Permissions } from "./layers.ts";
import { filesOfNode, linkerOf } from "./node-files.ts";
import { addSeccomp } from "./seccomp.ts";

/** How a Node process is started. */
export interface Launch {
  readonly node: string;
  /** For Node, before the script's name. */
  readonly flags: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Null where a process cannot be confined. */
  readonly confinement: (Layers & Permissions) | null;
}

const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION_3 = 0x2008_0522;
const CAP_DAC_OVERRIDE = 1n << 1n;

/**
 * Starts Node under its confinement. `streams` are its descriptors from 1 on: it has no input, and no terminal. If a
 * layer cannot be applied, Node is not started, and the process ends with the reason on stderr.
 */
export function spawnConfined(
  { node, flags, env, confinement }: Launch,
  args: readonly string[],
  streams: readonly (Exclude<IOType, "inherit"> | number)[],
): ChildProcess {
  if (!confinement) return spawn(node, [...flags, ...args], { env, stdio: ["ignore", ...streams], windowsHide: true });

  const { arch, landlock, seccomp, read, write = [], run = [] } = confinement;
  const list = new CallList(arch);
  // Node passes on some of the descriptors that it was itself started with. Linux before 5.9 lacks this call.
  list.attempt("close_range", [1 + streams.length, 0xffff_ffff]);
  list.call("prctl", [PR_SET_NO_NEW_PRIVS, 1]);
  dropCapabilities(list);
  if (landlock > 0) {
    addLandlock(list, landlock, {
      ...confinement,
      read: [...filesOfNode(node), ...read],
      // Node opens it for a child's streams that are ignored.
      write: ["/dev/null", ...write],
      run: [node, ...run].flatMap((program) => [program, ...linkerOf(program)]),
    });
  }
  if (seccomp) addSeccomp(list, confinement);
  // Node gives up if it finds OpenSSL's settings and may not read them.
  list.exec(node, [...flags, ...args], { ...env, OPENSSL_CONF: "/dev/null" });

  // In a process group of its own, which the filter lets no descendant leave, so that they can all be ended with it.
  const detached = run.length > 0;
  const child = spawn(firstStageFor(arch), { env: {}, stdio: ["pipe", ...streams], detached });
  // If the first stage ends early, its exit reports that, so a failed write is ignored.
  child.stdin?.on("error", () => {}).end(list.toBytes());
  // The kill throws if the group is already empty.
  if (detached) child.on("exit", () => attempt(() => process.kill(-(child.pid as number), "SIGKILL")));
  return child;
}

/** Root keeps only CAP_DAC_OVERRIDE, which it needs because a container's volumes often belong to another user. */
function dropCapabilities(list: CallList): void {
  const held = attempt(() => BigInt(`0x${/^CapPrm:\s*(\w+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1]}`));
  if (held === 0n) return;
  const kept = Number((held ?? 0n) & CAP_DAC_OVERRIDE);
  list.call("capset", [uint32s([CAPABILITY_VERSION_3, 0]), uint32s([kept, kept, 0, 0, 0, 0])]);
}
