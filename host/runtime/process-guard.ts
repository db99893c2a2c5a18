import { Worker } from "node:worker_threads";

const GUARD = `
  const { parentPid, mostBytes, usage, work } = process.getBuiltinModule("node:worker_threads").workerData;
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
  for (let seen, skipped = 0; ; ) {
    // An even count means that no work is under way. If none has come since the last check either, sleep until some does.
    const count = Atomics.load(work, 0);
    if (count === seen && count % 2 === 0) Atomics.wait(work, 0, count);
    seen = count;
    // Nothing notifies this word, so it is a plain sleep.
    Atomics.wait(work, 1, 0, 50);
    // Short work takes little memory, so while the count keeps changing, only every fifth check is made.
    if (Atomics.load(work, 0) !== seen && ++skipped % 5 !== 0) continue;
    const bytes = process.memoryUsage.rss();
    if (isOrphan() || bytes > mostBytes) end();
    if (!usage) continue;
    const { user, system } = process.cpuUsage();
    writeSync(usage.fd, Uint32Array.of(bytes / 1024, (user + system) / 1000), 0, 8, usage.at);
  }
`;

/**
 * Kills this process when its parent is gone or its memory exceeds the limit. The guard runs in a worker thread,
 * because the main one may be stuck in a file or a script. It watches the resident size, because V8's own limit counts
 * neither buffers nor WebAssembly. At `usage`, it keeps writing that size in KB and the CPU time in ms, which a parent
 * has no portable way to ask for.
 *
 * A process that ends by itself when idle and orphaned may report its work to the returned function. Between pieces of work,
 * the guard then sleeps.
 */
export function startProcessGuard(
  parentPid: number,
  memoryMb: number,
  usage?: { fd: number; at: number },
): (isWorking: boolean) => void {
  const work = new Int32Array(new SharedArrayBuffer(8));
  work[0] = 1;
  new Worker(GUARD, { eval: true, workerData: { parentPid, mostBytes: memoryMb * 2 ** 20, usage, work } }).unref();
  return (isWorking) => {
    if (((work[0] as number) & 1) !== Number(isWorking)) Atomics.add(work, 0, 1);
    if (isWorking) Atomics.notify(work, 0);
  };
}
