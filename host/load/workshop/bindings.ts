import type { Mod } from "../../content/content.ts";
import { commandName, key as readKey } from "../../content/manifest/input-fields.ts";
import { readOverrides } from "../../content/manifest/read-overrides.ts";
import type { HostSettings } from "../../content/read-config.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Located } from "../../formats/toml/fields.ts";
import { quote } from "../../formats/wording.ts";

/**
 * Gives each mod its keys and command names, with the host's overrides. Call it in load order: it warns if a
 * key or a name is already taken.
 */
export function binder(choices: HostSettings) {
  /** From a key to what it does, as in "the key also …". */
  const keyUses = new Map(PLAYERS_KEYS.flatMap(([use, ...keys]) => keys.map((key) => [key, use])));
  /** From a command's name to the mod that receives it. */
  const commandOwners = new Map<string, string>();

  function bindAction(mod: string, { value: action, node }: Located<Action>, remapped?: Located<string>): Action {
    const key = remapped?.value ?? action.key;
    const use = keyUses.get(key);
    const isAccepted = remapped?.value === action.key;
    if (use === undefined) keyUses.set(key, `fires ${quote(action.id)} of ${mod}`);
    else if (!isAccepted) {
      const free = [..."qfrgtcxzvb1234567890"].find((each) => !keyUses.has(each)) ?? "f2";
      (remapped?.node ?? node.child("key")).report({
        severity: "warning",
        code: "key-clash",
        message: `the key ${quote(key)}, for ${quote(action.id)} of ${mod}, also ${use}`,
        hint: `choose another key, or in server.toml write ${action.id} = "${free}" below [keys."${mod}"]`,
      });
    }
    return { ...action, key };
  }

  function bindCommand(mod: string, { value: command, node }: Located<Command>, remapped?: Located<string>): Command {
    const name = remapped?.value ?? command.name;
    const owner = commandOwners.get(name);
    if (owner === undefined) commandOwners.set(name, mod);
    else {
      const free = `${mod.split(":")[1]}-${command.id}`;
      (remapped?.node ?? node.child("id")).report({
        severity: "warning",
        code: "command-clash",
        message: `/${name} is already a command of ${owner}, so ${mod} will not hear it`,
        hint: `choose another name, or in server.toml write ${command.id} = "${free}" below [commands."${mod}"]`,
      });
    }
    return { ...command, name };
  }

  return ({ id: mod, manifest }: InstalledMod): Pick<Mod, "actions" | "commands"> => {
    const { actions, commands } = manifest;
    const idOf = ({ value }: Located<Action | Command>) => value.id;
    const keys = readOverrides(choices.keys.get(mod), "action", actions.map(idOf), readKey);
    const names = readOverrides(choices.commands.get(mod), "command", commands.map(idOf), commandName);
    return {
      actions: actions.map((action) => bindAction(mod, action, keys.get(action.value.id))),
      commands: commands.map((command) => bindCommand(mod, command, names.get(command.value.id))),
    };
  };
}

type Action = Mod["actions"][number];
type Command = Mod["commands"][number];

const PLAYERS_KEYS: readonly (readonly [use: string, ...keys: string[]])[] = [
  ["makes the player walk", "w", "a", "s", "d"],
  ["turns the player", "up", "down", "left", "right"],
  ["makes the player jump", "space"],
  ["presses what the player aims at", "e"],
  ["opens the chat", "enter"],
];
