import { expect } from "vitest";
import type { SessionOptions } from "../../host/testing/index.ts";
import { script, sessionOf, takeLogs } from "./session.ts";
import { type Files, mod } from "./workshop.ts";

/** A mod that runs whatever code it is sent as its command `/<folder name>`, and logs what happens to it. */
export function labMod(id: string, manifest: string, hooks = "", files: Files = {}) {
  const code = `
    const sdk = { Entity, Player, mods, overlap, playSound, raycast, say, settings, signals, state, storage, timers, vec };
    const kept = {};
    export function on_chat({ text, command, player }) {
      if (command === null) return;
      const value = new Function(...Object.keys(sdk), "kept", "player", text)(...Object.values(sdk), kept, player);
      if (value !== undefined) console.log("=", JSON.stringify(value));
    }
    export function on_tick(event) { kept.everyTick?.(event); }
    ${hooks}`;
  return mod(id, `${manifest}\n[[declares.command]]\nid = "${id.split(":")[1]}"\n`, script(code), files);
}

export const LOG_TOUCHES = `
  export function on_contact({ target, other, edge }) {
    if (other.kind !== "map") console.log(edge, target, other.player?.name ?? other.entity.id);
  }`;

export const LOG_PRESSES = `export function on_interact({ target, part }) { console.log("pressed", JSON.stringify(target), part); }`;

/** A session of lab mods, with a director who stands out of the way and gives them their code. */
export async function labOf(mods: Files | Files[], options: SessionOptions = {}) {
  const session = await sessionOf(mods, options);
  const director = await session.join("director");
  await director.teleport([-20, 0, -20]);

  /** Takes one tick. Gives what the code returns, and leaves its other lines in the log. */
  async function run(code: string, name = "lab") {
    expect(code.length, "a command's text is cut off at the length of a chat line").toBeLessThan(290);
    await director.chat(`/${name} ${code}`);
    const at = session.logs.findIndex(({ message }) => message.startsWith("= "));
    return at < 0 ? undefined : JSON.parse(session.logs.splice(at, 1)[0].message.slice(2));
  }

  /** What has been logged since the last call, once this tick's touches have reached the mods. */
  async function heard(from?: string) {
    await session.step(2);
    return takeLogs(session, from).map((line) => line.trim());
  }

  return { session, director, run, heard };
}

export function near(vector: readonly number[], digits = 2) {
  return vector.map((value) => expect.closeTo(value, digits));
}
