import { expect, test } from "vitest";
import { loadMods } from "../support/loading.ts";
import { mod } from "../support/workshop.ts";

const action = (id, key) => `[[declares.action]]\nid = "${id}"\nkey = "${key}"\n`;
const command = (id, more = "") => `[[declares.command]]\nid = "${id}"\n${more}\n`;
const rivals = [
  mod("ada:race", action("dash", "q") + command("top", 'help = "The best laps"')),
  mod("bob:guns", action("fire", "Q") + command("/top")),
];

test("a key or a command that is taken is warned of, and the remedy in the hint works", async () => {
  const clashing = await loadMods(rivals);
  expect(clashing.places).toEqual(["key-clash bob/guns/mod.toml:5:7", "command-clash bob/guns/mod.toml:7:6"]);
  expect(clashing.diagnostics[0]).toMatchObject({
    severity: "warning",
    message: expect.stringContaining(`"dash" of ada:race`),
  });
  expect(clashing.modOf("ada:race").commands).toEqual([{ id: "top", name: "top", help: "The best laps" }]);

  const remedies = clashing.diagnostics.map(({ hint }) => hint.replace(/.* write (.*) below (.*)/, "$2\n$1\n"));
  const mended = await loadMods([...rivals, { "server.toml": remedies.join("") }]);
  expect(mended.codes).toEqual([]);
  expect(mended.modOf("bob:guns")).toMatchObject({
    actions: [{ id: "fire", key: "f" }],
    commands: [{ id: "top", name: "guns-top", help: "" }],
    hash: clashing.modOf("bob:guns").hash,
  });
});

test("a mod that is not enabled takes no key", async () => {
  expect((await loadMods(rivals, { mods: ["bob:guns"] })).codes).toEqual([]);
});

test("an action on one of the player's own keys is warned of until the host accepts it", async () => {
  const glider = mod("ada:glider", action("glide", "space"));
  expect((await loadMods([glider])).diagnostics).toMatchObject([
    { code: "key-clash", message: expect.stringContaining("jump") },
  ]);
  expect((await loadMods([glider], { config: { keys: { "ada:glider": { glide: "Space" } } } })).codes).toEqual([]);
});

test("a clash that the host's remapping makes is shown in server.toml", async () => {
  const config = '[keys."bob:guns"]\nfire = "w"\n[commands."bob:guns"]\ntop = "/top"';
  const { places } = await loadMods([...rivals, { "server.toml": config }]);
  expect(places).toEqual(["key-clash server.toml:2:8", "command-clash server.toml:4:7"]);
});

test("a wrong remapping stops the start, and says what there is", async () => {
  const config =
    '[keys."ada:race"]\ndahs = "r"\ndash = "pedal"\n[commands."ada:race"]\ntop = "Top Laps"\n[keys."no:one"]';
  const { diagnostics, loaded } = await loadMods([rivals[0], { "server.toml": config }]);
  expect(loaded).toBeNull();
  expect(diagnostics).toMatchObject([
    { code: "unknown-key", hint: 'did you mean "dash"?' },
    { code: "bad-value" },
    { code: "bad-name", hint: 'write "top-laps"' },
    { code: "unknown-mod" },
  ]);
});

test("one command is not declared twice, with or without its slash", async () => {
  expect((await loadMods([mod("ada:race", command("top") + command("/top"))])).codes).toEqual(["duplicate-id"]);
});
