import { expect, test } from "vitest";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const withMap = (text: string) => mod("a:b", "", undefined, { "maps/m.json": text });
const importing = (path: string) =>
  mod("a:b", "", `import { x } from "${path}"; export const init = x;`, {
    "node_modules/noise/index.js": "export const x = 1;",
  });

test.each([
  ["[grants] in a manifest", mod("a:b", "[grants]\nmove_players = true"), /ask the host for it under \[asks\]/],
  ["[limits] in a manifest", mod("a:b", "[limits]\ncpu_ms = 9"), /whoever hosts .* server.toml/],
  ["another mod's settings in a manifest", mod("a:b", '[settings."c:d"]\nx = 1'), /move this table to .* server.toml/],
  [
    "a grant under a mod's id",
    { "server.toml": '[grants."a:b"]\nmove_players = true' },
    /\[\[grants\]\].*"a:b" as a value/,
  ],
  ["[needs] in server.toml", { "server.toml": '[needs]\n"a:b" = "*"' }, /mod.toml/],
  ["an import of a package that is not installed", importing("other"), /^run "npm install other" in the mod's folder/],
  ["an import from node_modules", importing("./node_modules/noise/index.js"), /^import a package by its name/],
  ["an import of a file without its ./", importing("rules.ts"), /^a file of the mod is imported as ".\/rules.ts"$/],
  ["an import of a script without its ./", importing("server"), /^a file of the mod is imported as ".\/server"$/],
  ["a sound in node_modules", mod("a:b", '[declares]\nsounds = ["node_modules/x/a.ogg"]'), /another place/],
  ["a fenced map after a line of text", withMap("Here is the map:\n```json\n{}\n```"), /remove the Markdown fence/],
  ["a map in a Markdown fence", withMap("```json\n{}\n```"), /remove the Markdown fence/],
  ["NaN in a map", withMap('{"seed": NaN}'), /finite number/],
  ["nan in a map", withMap('{"seed": nan}'), /finite number/],
  ["-Infinity in a map", withMap('{"spawns": [[-Infinity, 0]]}'), /finite number/],
  ["None in a map", withMap('{"seed": None}'), /write null/],
  ["True in a map", withMap('{"a": True}'), /lower case/],
  ["a word without quotes in a map", withMap('{"blockSet": farm}'), /double quotes/],
])("%s gets one error, with the right remedy", async (_, files, remedy) => {
  const { diagnostics } = await loadWorkshop({ workshop: workshopWith(files) });
  expect(diagnostics.map(({ hint }) => hint)).toEqual([expect.stringMatching(remedy)]);
});
