import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { readPage } from "../support/pages.ts";

const program = new Command();
for (const file of readdirSync(join(packageRoot, "host/cli")).filter((name) => name.endsWith(".ts"))) {
  for (const [, adder] of readPage(`host/cli/${file}`).matchAll(/^export function (add\w+Commands?)\(/gm))
    (await import(join(packageRoot, "host/cli", file)))[adder](program);
}
const commands = program.commands.flatMap((command) => (command.commands.length > 0 ? command.commands : [command]));
const [commandsPart, flagsPart] = readPage("docs/commands.md").split(/^## .*/m);
const rowsOf = (text: string) =>
  [...text.matchAll(/^\| `(.+?)` .*\|(.+)\|$/gm)].map(([, first, last]) => [first, last]);

test("docs/commands.md lists exactly the commands that there are, with their arguments and flags", () => {
  const usageOf = (command: Command) =>
    command.registeredArguments.reduce(
      (usage, argument) => {
        const name = argument.name() + (argument.variadic ? "..." : "");
        return `${usage} ${argument.required ? `<${name}>` : `[${name}]`}`;
      },
      command.parent === program ? command.name() : `${command.parent.name()} ${command.name()}`,
    );
  const real = commands.map((command) => [usageOf(command), command.options.map(({ long }) => long).sort()]);
  const listed = rowsOf(commandsPart).map(([usage, flags]) => [usage, (flags.match(/--[\w-]+/g) ?? []).sort()]);
  expect(real.length).toBeGreaterThan(10);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(real));
});

test("docs/commands.md explains each flag once", () => {
  const real = commands.flatMap(({ options }) => options.map(({ flags }) => flags.replace(/^-\w, /, "")));
  expect(
    rowsOf(flagsPart)
      .map(([flag]) => flag)
      .sort(),
  ).toEqual([...new Set(real)].sort());
});
