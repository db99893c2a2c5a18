import { onTestFinished } from "vitest";
import { type SessionOptions, startSession, type TestSession } from "../../host/testing/index.ts";
import { type Files, workshopWith } from "./workshop.ts";

/** A session of these mods, closed when the test ends. */
export async function sessionOf(mods: Files | Files[], options: SessionOptions = {}) {
  const session = await startSession({ workshop: workshopWith(...[mods].flat()), ...options });
  onTestFinished(() => session.close());
  return session;
}

/** The messages logged since the last call, which are then forgotten. Errors and warnings begin with their level. */
export function takeLogs(session: TestSession, mod?: string) {
  return session.logs
    .splice(0)
    .filter((log) => mod === undefined || log.mod === mod)
    .map(({ level, message }) => (level === "info" ? message : `${level}: ${message}`));
}

/** A `[[declares.archetype]]` block for a box; `more` is further lines of it. */
export function box(id: string, size: number[], ...more: string[]) {
  return ["[[declares.archetype]]", `id = "${id}"`, `shape = { kind = "box", size = [${size}] }`, ...more, ""].join(
    "\n",
  );
}

/** A script that imports the whole SDK on its first line. */
export function script(body: string) {
  return `import { Entity, Player, mods, overlap, playSound, raycast, say, settings, signals, state, storage, timers, vec } from "modyard/sdk";${body}`;
}
