const STOPPING = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * A signal would end the process without running `finally`, so this runs `cleanUp` before it does. Call the result in
 * that `finally`: it cleans up, and stops listening.
 */
export function cleanUpAtSignal(cleanUp: () => void): () => void {
  function finish(): void {
    cleanUp();
    for (const signal of STOPPING) process.off(signal, stop);
  }

  function stop(signal: NodeJS.Signals): void {
    finish();
    process.kill(process.pid, signal);
  }

  for (const signal of STOPPING) process.on(signal, stop);
  return finish;
}
