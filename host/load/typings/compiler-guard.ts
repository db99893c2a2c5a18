import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { Worker } from "node:worker_threads";

export interface TypeCheckLimits {
  /** For one mod. */
  readonly seconds: number;
  readonly memoryMb: number;
}

const CHECK_MS = 100;

// Timer ticks are counted instead of reading a clock, so that no mod is blamed for a suspended machine.
const GUARD = `
  const { pid, turn, mostChecks, mostKb } = process.getBuiltinModule("node:worker_threads").workerData;
  function residentKb() {
    try {
      return Number(/VmRSS:\\s*(\\d+)/.exec(process.getBuiltinModule("node:fs").readFileSync(\`/proc/\${pid}/status\`, "utf8"))[1]);
    } catch {
      return 0;
    }
  }
  let [seen, checks] = [0, 0];
  const timer = setInterval(() => {
    const now = Atomics.load(turn, 0);
    [seen, checks] = [now, now === seen ? checks + 1 : 0];
    if (checks <= mostChecks && residentKb() <= mostKb) return;
    clearInterval(timer);
    process.kill(pid, "SIGKILL");
  }, ${CHECK_MS});
`;

export interface GuardedProcess<Client> {
  readonly client: Client;
  /** Restarts the time limit. */
  restartTimer(): void;
  /** Ends the process, whatever it is doing. */
  close(): void;
}

/**
 * Kills the process that `start` spawns if one check takes too long or, on Linux, too much memory: a few lines of types
 * can keep a compiler busy for hours. The guard runs in a worker thread, because the main thread blocks while the
 * compiler works.
 */
export function guardCompiler<Client>(
  start: () => Client,
  { seconds, memoryMb }: TypeCheckLimits,
): GuardedProcess<Client> {
  // TypeScript's client does not expose its child process.
  let child: ChildProcess | undefined;
  const notice = (message: unknown): void => {
    child = (message as { process: ChildProcess }).process;
  };
  subscribe("child_process", notice);
  let client: Client;
  try {
    client = start();
  } finally {
    unsubscribe("child_process", notice);
  }
  if (child?.pid === undefined) throw new Error("TypeScript's compiler did not start. Install Modyard again.");
  const turn = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { pid: child.pid, turn, mostChecks: (seconds * 1000) / CHECK_MS, mostKb: memoryMb * 1024 };
  const guard = new Worker(GUARD, { eval: true, workerData }).on("error", () => {});
  guard.unref();
  return {
    client,
    restartTimer: () => void Atomics.add(turn, 0, 1),
    close() {
      void guard.terminate();
      child?.kill("SIGKILL");
    },
  };
}
