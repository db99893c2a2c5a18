// Keeps recorded inputs going to the mod that they were meant for, when other mods are left out, added or updated. Only
// actions and commands need that: a click names its mod and panel, and a press has only the player's aim.
import type { Mod } from "../../content/content.ts";
import type { Input } from "../../simulation/link.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import { readPeerMessages, writePeerMessage } from "../../wire/peer-messages.ts";
import type { RecordedStart } from "./recorded-forms.ts";

type Bindings = Pick<Mod, "actions" | "commands">;
type WithActions = Pick<Mod, "id" | "actions">;

/**
 * Gives a mod's actions and commands the keys and names that they had in the recording. It takes a command away if
 * players who typed its name reached another mod.
 */
export function bindingsOf(start: RecordedStart, present: readonly Mod[]): (mod: Mod) => Bindings {
  const running = start.mods.filter(({ id }) => !start.disabled.includes(id));
  const hearerOf = (name: string) => running.find(({ commands }) => commands.some((each) => each.name === name))?.id;
  return ({ id, actions, commands }) => {
    const recorded = start.mods.find((mod) => mod.id === id);
    return {
      actions: actions.map((action) => recorded?.actions.find((each) => each.id === action.id) ?? action),
      commands: commands.flatMap((command) => {
        const known = recorded?.commands.find((each) => each.id === command.id);
        const hearer = hearerOf((known ?? command).name) ?? id;
        // The second mod with a name gets it when the first is disabled in play, so it keeps its place behind that one.
        const isBehind = known && present.some((mod) => mod.id === hearer);
        return hearer === id || isBehind ? [known ?? command] : [];
      }),
    };
  };
}

/** A peer names an action by its index among all mods' actions. The result renumbers those, and drops any that are gone. */
export function actionRemapper(
  recorded: readonly WithActions[],
  present: readonly WithActions[],
): (input: Input) => Input {
  const namesOf = (mods: readonly WithActions[]) =>
    mods.flatMap((mod) => mod.actions.map(({ id }) => `${mod.id} ${id}`));
  const [before, now] = [namesOf(recorded), namesOf(present)];
  if (before.join() === now.join()) return (input) => input;
  const indices = before.map((name) => now.indexOf(name));
  return (input) => {
    if (input.kind !== "messages") return input;
    const out = new ByteWriter();
    for (const message of readPeerMessages(input.bytes)) {
      if (message.type !== "action") writePeerMessage(out, message);
      else {
        const action = indices[message.action] ?? -1;
        if (action >= 0) writePeerMessage(out, { ...message, action });
      }
    }
    return { ...input, bytes: out.subarray() };
  };
}
