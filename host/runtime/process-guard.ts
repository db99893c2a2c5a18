import { Worker } from "node:worker_threads";

const GUARD = `
  const { parentPid, mostBytes, usage } = process.getBuiltinModule("node:worker_threads").workerData;
  const { writeSync } = process.getBuiltinModule("node:fs");
  function isOrphan() {
    try {
      // On Linux an orphan always gets another parent, and a confined process may not signal its own.
      if (process.platform !== "linux") process.kill(parentPid, 0);
      return process.ppid !== parentPid;
    } catch {
      return true;
    }
  }
  function end() {
    try {
      // A confined process that starts others leads their group, which Ctrl-C does not reach.
      if (process.platform === "linux") process.kill(-process.pid, "SIGKILL");
    } catch {}
    process.kill(process.pid, "SIGKILL");
  }
  setInterval(() => {
    const bytes = process.memoryUsage.rss();
    if (isOrphan() || bytes > mostBytes) end();
    if (!usage) return;
    const { user, system } = process.cpuUsage();
    writeSync(usage.fd, Uint32Array.of(bytes / 1024, (user + system) / 1000), 0, 8, usage.at);
  }, 50);
`;

/**
 * Kills this process when its parent is gone or its memory exceeds the limit. The guard runs in a worker thread,
 * because the main one may be stuck in a file or a script. It watches the resident size, because V8's own limit counts
 * neither buffers nor WebAssembly. At `usage`, it keeps writing that size in KB and the CPU time in ms, which a parent
 * has no portable way to ask for.
 */
export function startProcessGuard(parentPid: number, memoryMb: number, usage?: { fd: number; at: number }): void {
  new Worker(GUARD, { eval: true, workerData: { parentPid, mostBytes: memoryMb * 2 ** 20, usage } }).unref();
}
