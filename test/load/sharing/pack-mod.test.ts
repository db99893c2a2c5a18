import { chmodSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { installMods } from "../../../host/load/sharing/install-mods.ts";
import { packMod } from "../../../host/load/sharing/pack-mod.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";
import { manifest, refusalOf, zipOf } from "./support.ts";

test("the same files give the same archive, whatever their times, modes, junk and time zone", async () => {
  const files = { "b.txt": "b", "art/é.txt": "a" };
  const junk = { ".env": "SECRET=1", ".git/HEAD": "", "node_modules/x/a.js": "", "art/Thumbs.db": "", "a.blend1": "" };
  const first = await packMod("ada:kites", {
    workshop: workshopWith(mod("ada:kites", "", "", files)),
    out: folderWith(),
  });

  const folder = join(workshopWith(mod("ada:kites", "", "", { ...junk, ...files, "out.zip": "old" })), "ada/kites");
  utimesSync(join(folder, "b.txt"), 1, 1);
  chmodSync(join(folder, "b.txt"), 0o755);
  vi.stubEnv("TZ", "Pacific/Kiritimati");
  onTestFinished(() => vi.unstubAllEnvs());
  const second = await packMod(folder, { out: join(folder, "out.zip") });

  expect(readFileSync(second.file)).toEqual(readFileSync(first.file));
  expect(first.file).toMatch(/ada-kites-1\.0\.0\.zip$/);
  expect(second.leftOut).toEqual([".env", ".git", "a.blend1", "art/Thumbs.db", "node_modules", "out.zip"]);
  const zip = unzipSync(readFileSync(first.file));
  expect(JSON.parse(Buffer.from(zip["modyard-pack.json"]))).toEqual({ format: 1, id: "ada:kites", version: "1.0.0" });
  expect(Object.keys(zip).slice(1)).toEqual(
    ["art/é.txt", "b.txt", "mod.toml", "server.ts"].map((path) => `ada/kites/${path}`),
  );
});

test.each([
  ["unknown-key", mod("ada:kites", "colour = 1")],
  ["dotfiles, backups and node_modules are left out", mod("ada:kites", "", 'import "./.keys.ts";', { ".keys.ts": "" })],
  ["unportable-name", mod("ada:kites", "", undefined, { "aux.txt": "" })],
  ['did you mean "ada:kite"', mod("ada:kite")],
])("nothing is written when packing ends in: %s", async (message, files) => {
  const out = folderWith();
  expect(await refusalOf(() => packMod("ada:kites", { workshop: workshopWith(files), out }))).toContain(message);
  expect(readdirSync(out)).toEqual([]);
});

test("secret files, and links to what is left out, are not packed, but a zip that has them installs whole", async () => {
  const secrets = { ".env": "", ".ssh/config": "", "art/Key.PEM": "", id_rsa: "", "prod.env": "", "store.p12": "" };
  const workshop = workshopWith(mod("ada:kites", "", undefined, { ...secrets, "env.txt": "", "key.txt": "" }));
  for (const [name, target] of Object.entries({ x: ".env", y: ".ssh/config", z: "id_rsa" }))
    symlinkSync(target, join(workshop, "ada/kites", name));
  expect(await packMod("ada:kites", { workshop, out: folderWith() })).toMatchObject({
    files: ["env.txt", "key.txt", "mod.toml"],
    leftOut: [".env", ".ssh", "art/Key.PEM", "id_rsa", "prod.env", "store.p12", "x", "y", "z"],
  });
  await installMods([zipOf({ "bo/old/mod.toml": manifest("1.0.0"), "bo/old/key.pem": "k" })], { workshop });
  expect(readFileSync(join(workshop, "bo/old/key.pem"), "utf8")).toBe("k");
});

test("a link inside the mod is packed as a file, and one that leaves it is refused", async () => {
  const workshop = workshopWith(mod("ada:kites", '[needs]\n"bo:wind" = "*"'), { "secret.txt": "" });
  const pack = () => packMod("ada:kites", { workshop, out: folderWith() });
  symlinkSync("mod.toml", join(workshop, "ada/kites/copy.txt"));
  expect(await pack()).toMatchObject({
    files: ["copy.txt", "mod.toml"],
    diagnostics: [{ severity: "warning", code: "missing-dependency" }],
  });
  symlinkSync("../../secret.txt", join(workshop, "ada/kites/leak.txt"));
  expect(await refusalOf(pack)).toContain("outside-mod");
});
