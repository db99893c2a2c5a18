import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packMod } from "../../host/load/sharing/pack-mod.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { editorErrors, modyardIn } from "../support/command.ts";
import { archetype, loadFolder } from "../support/loading.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

test("new writes a project that an editor resolves, with no path of this machine outside its ignored folder", () => {
  const home = folderWith();
  const modyard = modyardIn(home);
  const { files, folder } = JSON.parse(modyard("new", "ada:gems", "--json").stdout);
  const made = join(home, folder);
  expect(readdirSync(made).sort()).toEqual([".modyard", ...files].sort());
  expect(editorErrors(made)).toEqual([]);
  for (const file of files) expect(readFileSync(join(made, file), "utf8")).not.toContain(packageRoot);
  expect(readFileSync(join(made, ".modyard/.gitignore"), "utf8")).toBe("*\n");

  writeFiles(made, { "server.ts": "// mine" });
  expect(modyard("new", "ada:gems")).toMatchObject({ status: 1, stderr: expect.stringContaining("already-exists") });
  expect(readFileSync(join(made, "server.ts"), "utf8")).toBe("// mine");
  expect(modyard("new", "My Mod")).toMatchObject({ status: 2, stderr: expect.stringContaining("me:my-mod") });
  expect(modyard("new", "ada:aux").stderr).toContain("unportable-name");
});

const BANK = `declare module "modyard/sdk" {
  interface ModApis {
    "bob:bank": {
      signals: { paid: { amount: number } };
      requests: { charge: { data: { amount: number }; value: boolean } };
      published: { open: boolean };
    };
  }
}
export {};`;

// Each line that must not compile says so, and the compiler objects to such a comment on a line that does.
const SHOP_SCRIPT = `import { Entity, mods, type InteractEvent, type ReplyEvent, type SignalEvent } from "modyard/sdk";
import * as z from "zod/mini";
export function on_interact({ entity, part }: InteractEvent) {
  const till: Entity = Entity.spawn("till");
  console.log(till, entity.part(part), z.number().parse(1), mods.read("bob:bank")?.open satisfies boolean | undefined);
  Entity.spawn("bob:bank/archetype/coin");
  // @ts-expect-error
  Entity.spawn("coin");
  // @ts-expect-error
  mods.request("bob:bank", "charge", { amount: "ten" });
  mods.request("eve:plain", "anything", [1]);
}
export function on_reply(reply: ReplyEvent) {
  if (reply.from === "bob:bank" && reply.ok) console.log(reply.value satisfies boolean, reply.data.amount);
  if (reply.from === "eve:plain" && reply.name === "anything") console.log(reply.value);
}
export function on_signal({ from, name, data }: SignalEvent<"bob:bank">) {
  if (from === "bob:bank" && name === "paid") console.log(data.amount satisfies number);
}`;
const BANK_SCRIPT = `import { mods, signals, type SignalEvent } from "modyard/sdk";
export function on_signal({ data, reply }: SignalEvent<"bob:bank">) {
  reply(data.amount < 10);
  signals.send("paid", data);
  // @ts-expect-error
  reply("yes");
  // @ts-expect-error
  signals.send("paid", { amount: "ten" });
  // @ts-expect-error
  mods.publish({ open: 1 });
}`;

test("types covers both sides of an api.d.ts, and changes neither a hash nor a pack nor a file of the author's", async () => {
  const own = '{ "extends": "./.modyard/tsconfig.json", "compilerOptions": { "noUnusedLocals": true } }';
  const workshop = workshopWith(
    mod("ada:shop", `[needs]\n"bob:bank" = "*"\n[wants]\n"eve:plain" = "*"\n${archetype("till")}`, SHOP_SCRIPT),
    mod("bob:bank", archetype("coin"), BANK_SCRIPT, { "api.d.ts": BANK, "tsconfig.json": own }),
    mod("eve:plain"),
  );
  const elsewhere = folderWith();
  symlinkSync(elsewhere, join(workshop, "bob/bank/.modyard"));
  const identity = async () => [
    (await loadFolder(workshop)).modOf("ada:shop").hash,
    (await packMod("ada:shop", { workshop, out: folderWith() })).sha256,
  ];
  const before = await identity();
  const { mods } = JSON.parse(modyardIn(workshop)("types", "--workshop", ".", "--json").stdout);
  expect(mods.map(({ id }) => id)).toEqual(["ada:shop", "bob:bank"]);
  expect(editorErrors(join(workshop, "ada/shop"))).toEqual([]);
  expect(editorErrors(join(workshop, "bob/bank"))).toEqual([]);
  expect(await identity()).toEqual(before);
  expect(readFileSync(join(workshop, "bob/bank/tsconfig.json"), "utf8")).toBe(own);
  expect(readdirSync(elsewhere)).toEqual([]);
});

const FRAGILE = `export function on_chat({ text }) {
  if (text === "spin") for (;;);
  throw new Error("cannot " + text);
}`;
const FRAGILE_TESTS = `import { startSession } from "modyard/testing";
import { vec } from "modyard/sdk";
import { beforeAll, describe, expect, test } from "vitest";
import * as z from "zod/mini";

let left;
test("defaults", async () => {
  left = await startSession();
  expect(left.mods.map(({ id }) => id).filter((id) => !id.startsWith("modyard:"))).toEqual(["bob:base", "ada:fragile"]);
  expect(z.number().parse(vec.length([0, 3, 4]))).toBe(5);
});
test("closed", () => expect(left.step()).rejects.toThrow("closed"));
describe("shared", () => {
  let session, ada;
  beforeAll(async () => {
    session = await startSession({ config: { limits: { call_ms: 50 } } });
    ada = await session.join("ada");
  });
  test("throws", () => ada.chat("dance"));
  test("expected", async () => {
    await ada.chat("sing");
    session.expectError(/cannot sing/);
  });
  test("never comes", () => session.expectError("cannot fly"));
  test("overruns", () => ada.chat("spin"));
  test("filtered out", () => {});
});`;

test("test runs a mod's tests with its defaults, and fails those in which a mod's error is not as expected", () => {
  const stranger = { ".modyard-receipt.json": "{}", "evil.test.ts": 'throw new Error("ran");' };
  const home = folderWith();
  const workshop = join(home, "my mods (old)");
  writeFiles(workshop, {
    ...mod("bob:base"),
    ...mod("bob:other"),
    ...mod("eve:installed", "", undefined, stranger),
    "server.toml": '[session]\ngamemode = "no:such"',
    "vitest.config.ts": 'throw new Error("read");',
  });
  // Linked in from a checkout of another name, in which the typings have not been generated.
  const checkout = folderWith({
    "mod.toml": '[mod]\nversion = "1.0.0"\n[needs]\n"bob:base" = "*"',
    "tsconfig.json": '{ "extends": "./.modyard/tsconfig.json" }',
    "server.ts": FRAGILE,
    "tests/all.test.ts": FRAGILE_TESTS,
  });
  mkdirSync(join(workshop, "ada"));
  symlinkSync(checkout, join(workshop, "ada/fragile"));

  const modyard = modyardIn(home);
  const { status, stdout, stderr } = modyard("test", "--workshop", workshop, "--json", "--", "-t", "^(?!.*filtered)");
  const { tests, ...counts } = JSON.parse(stdout);
  expect(tests[0]).toMatchObject({ mod: "ada:fragile", file: "tests/all.test.ts" });
  expect(tests.map(({ name, status, errors }) => `${name}: ${status} ${errors}`)).toEqual([
    "defaults: passed ",
    "closed: passed ",
    expect.stringMatching(/throws: failed ada:fragile .*cannot dance.*ada\/fragile\/server.ts:3:9/),
    "shared > expected: passed ",
    expect.stringMatching(/never comes: failed No mod failed with "cannot fly"/),
    expect.stringMatching(/overruns: failed .*undone/),
    "shared > filtered out: skipped ",
  ]);
  expect([status, counts]).toEqual([1, { passed: 3, failed: 3, skipped: 1 }]);
  expect(stderr).toContain("installed from archives: eve:installed");
  expect([workshop, checkout].filter((folder) => existsSync(join(folder, "node_modules")))).toEqual([]);

  rmSync(join(checkout, "tests"), { recursive: true });
  expect(modyardIn(workshop)("test", "ada/fragile")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("No test ran"),
  });
  expect(modyard("test", "a:b", "c:d").status).toBe(2);
});
