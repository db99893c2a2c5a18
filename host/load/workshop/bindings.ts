import type { Mod } from "../../content/content.ts";
import { key as readKey } from "../../content/manifest/action-field.ts";
import { commandName } from "../../content/manifest/command-field.ts";
import type { HostChoices } from "../../content/read-config.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { didYouMean } from "../../formats/nearest.ts";
import type { Field, Located } from "../../formats/toml/fields.ts";
import { tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote, quoteAll } from "../../formats/wording.ts";

/** Gives out keys and command names in load order, with the host's remapping, and warns where one is taken. */
export class Bindings {
  readonly #choices: HostChoices;
  /** From a key to what it does, as in "the key also …". */
  readonly #keys = new Map(PLAYERS_KEYS.flatMap(([use, ...keys]) => keys.map((key) => [key, use])));
  /** From a name to the mod that hears it. */
  readonly #names = new Map<string, string>();

  constructor(choices: HostChoices) {
    this.#choices = choices;
  }

  bind({ id: mod, manifest: { actions, commands } }: InstalledMod): Pick<Mod, "actions" | "commands"> {
    const keys = readRemapping(this.#choices.keys.get(mod), "action", actions, readKey);
    const names = readRemapping(this.#choices.commands.get(mod), "command", commands, commandName);
    return {
      actions: actions.map((action) => this.#bindAction(mod, action, keys.get(action.value.id))),
      commands: commands.map((command) => this.#bindCommand(mod, command, names.get(command.value.id))),
    };
  }

  #bindAction(mod: string, { value: action, node }: Located<Action>, remapped: Located<string> | undefined): Action {
    const key = remapped?.value ?? action.key;
    const use = this.#keys.get(key);
    const isAccepted = remapped?.value === action.key;
    if (use === undefined) this.#keys.set(key, `fires ${quote(action.id)} of ${mod}`);
    else if (!isAccepted) {
      const free = [..."qfrgtcxzvb1234567890"].find((each) => !this.#keys.has(each)) ?? "f2";
      (remapped?.node ?? node.child("key")).report({
        severity: "warning",
        code: "key-clash",
        message: `the key ${quote(key)}, for ${quote(action.id)} of ${mod}, also ${use}`,
        hint: `choose another key, or in server.toml write ${action.id} = "${free}" below [keys."${mod}"]`,
      });
    }
    return { ...action, key };
  }

  #bindCommand(
    mod: string,
    { value: command, node }: Located<Command>,
    remapped: Located<string> | undefined,
  ): Command {
    const name = remapped?.value ?? command.name;
    const holder = this.#names.get(name);
    if (holder === undefined) this.#names.set(name, mod);
    else {
      const free = `${mod.split(":")[1]}-${command.id}`;
      (remapped?.node ?? node.child("id")).report({
        severity: "warning",
        code: "command-clash",
        message: `/${name} is already a command of ${holder}, so ${mod} will not hear it`,
        hint: `choose another name, or in server.toml write ${command.id} = "${free}" below [commands."${mod}"]`,
      });
    }
    return { ...command, name };
  }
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

function readRemapping(
  table: TomlNode | undefined,
  kind: string,
  declared: readonly Located<{ readonly id: string }>[],
  read: Field<string>,
): Map<string, Located<string>> {
  const remapped = new Map<string, Located<string>>();
  if (!table) return remapped;
  const ids = new Set(declared.map(({ value }) => value.id));
  for (const node of tableEntries(table)) {
    if (ids.has(node.key)) {
      const value = read(node);
      if (value !== undefined) remapped.set(node.key, { value, node });
      continue;
    }
    const known = ids.size > 0 ? `its ${kind}s are ${quoteAll(ids, "and")}` : "remove it: the mod has none";
    const message = `${table.key} has no ${kind} ${quote(node.key)}`;
    node.report({ code: "unknown-key", message, hint: didYouMean(node.key, ids, known) }, "key");
  }
  return remapped;
}
