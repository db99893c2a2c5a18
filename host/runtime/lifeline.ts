import { Worker } from "node:worker_threads";

const LIFELINE = `
  const { parentPid, mostBytes } = process.getBuiltinModule("node:worker_threads").workerData;
  function isOrphan() {
    try {
      process.kill(parentPid, 0);
      return process.ppid !== parentPid;
    } catch {
      return true;
    }
  }
  setInterval(() => {
    if (isOrphan() || process.memoryUsage.rss() > mostBytes) process.kill(process.pid, "SIGKILL");
  }, 50);
`;

/**
 * Kills this process when its parent is gone or its memory passes the limit. It is a thread, because the main one may
 * be stuck in a file or a script; and it watches the resident size, because V8's own limit counts neither buffers nor WebAssembly.
 */
export function startLifeline(parentPid: number, memoryMb: number): void {
  new Worker(LIFELINE, { eval: true, workerData: { parentPid, mostBytes: memoryMb * 2 ** 20 } }).unref();
}
