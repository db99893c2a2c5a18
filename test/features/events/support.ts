import { script } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

export const DAMAGE = "t:game/event/damage";

/** A game whose command /game runs code, with `hit(amount)` proposing its event. What the code returns is logged. */
export function game(more = "", manifest = "") {
  const declared = `[[declares.event]]\nid = "damage"\nchangeable = ["amount", "tags"]\n[[declares.command]]\nid = "game"\n`;
  const code = `import { events } from "modyard/sdk";
    const hit = (amount, more) => events.propose("damage", { amount, ...more });
    const scope = { hit, events, Entity, state, mods };
    export function on_chat({ text, command, player }) {
      if (command) console.log("=", JSON.stringify(new Function(...Object.keys(scope), "player", text)(...Object.values(scope), player)));
    }
    ${more}`;
  return mod("t:game", manifest + declared, script(code));
}

/** A mod that needs the game and hooks one event. `before` is the body of its `on_before`. */
export function addOn(id: string, before: string, { keys = "", more = "", event = DAMAGE, manifest = "" } = {}) {
  const code = `import { events } from "modyard/sdk"; export function on_before(event) { ${before} }\n${more}`;
  return mod(id, `[needs]\n"t:game" = "*"\n[[hooks]]\nevent = "${event}"\n${keys}\n${manifest}`, script(code));
}

/** Returns a function that runs code in the game, in one tick, and gives what it returns. */
export async function playerOf(session) {
  const ada = await session.join("ada");
  return async (code: string) => {
    await ada.chat(`/game ${code}`);
    const at = session.logs.findIndex(({ message }) => message.startsWith("= "));
    const text = at < 0 ? "undefined" : session.logs.splice(at, 1)[0].message.slice(2);
    return text === "undefined" ? undefined : JSON.parse(text);
  };
}
