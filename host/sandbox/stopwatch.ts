/** The OS counts a thread's CPU time at scheduler ticks, so a reading can be this much too low. */
const CPU_GRAIN_MS = process.platform === "win32" ? 15.625 : 4;
/** Reading the CPU time is a system call, so stopwatches that start within this time share one reading. */
const SHARED_MS = 1;

let reading = { at: -Infinity, cpu: { user: 0, system: 0 } };

/**
 * Measures work on this thread, host callbacks included. Returns a function that gives the milliseconds so far: the
 * wall clock's as a rule, but no more than the thread really ran, so that a stalled machine is not charged to a mod.
 */
export function startStopwatch(): () => number {
  const began = performance.now();
  if (began - reading.at > SHARED_MS) reading = { at: began, cpu: process.threadCpuUsage() };
  const { cpu } = reading;
  return () => {
    const wall = performance.now() - began;
    if (wall < 1) return wall;
    const { user, system } = process.threadCpuUsage(cpu);
    return Math.min(wall, (user + system) / 1000 + CPU_GRAIN_MS);
  };
}
