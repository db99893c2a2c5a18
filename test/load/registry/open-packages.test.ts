import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect, test } from "vitest";
import { NO_MONITOR } from "../../../host/content/workshop.ts";
import { needsOfJob } from "../../../host/load/process/job-needs.ts";
import { runLoader } from "../../../host/load/process/run-loader.ts";
import { openPackages } from "../../../host/load/registry/open-packages.ts";
import { packageOf, ranges } from "../../support/registry/package-of.ts";
import { folderWith } from "../../support/workshop.ts";

const GOOD = packageOf("ada:kites@1.0.0");
const CLAIMS = { ...GOOD.manifest.modyard, version: "1.0.0" };

function requestFor(...all) {
  const folder = folderWith(Object.fromEntries(all.map((bytes, index) => [`${index}.tgz`, bytes])));
  return {
    folder,
    packages: all.map((_, index) => ({ file: join(folder, `${index}.tgz`), shownAs: "it", claims: CLAIMS })),
  };
}

const open = (bytes) => openPackages(requestFor(bytes), { monitor: NO_MONITOR });

/** A package of these entries. Each is a file's text, or the fields of a header. */
function tarballOf(entries) {
  const all = {
    "package/package.json": JSON.stringify(GOOD.manifest),
    "package/ada/kites/mod.toml": '[mod]\nversion = "1.0.0"',
    ...entries,
  };
  const blocks = Object.entries(all).flatMap(([path, value]) => {
    if (value === null) return [];
    const body = Buffer.from(typeof value === "string" ? value : "");
    const header = Buffer.alloc(512);
    new Header({ path, type: "File", size: body.length, ...(typeof value === "object" && value) }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

test("what is written is read back, with long and foreign names, and the same files give the same bytes", () => {
  const files = {
    [`${"long-".repeat(30)}/${"name-".repeat(30)}.txt`]: "a",
    "drachen/größe 凧.txt": "b",
    "empty.txt": "",
  };
  const { bytes } = packageOf("ada:kites@1.0.0", "", files);
  const [mod] = open(bytes).mods;
  expect(Object.fromEntries([...mod.files].map(([path, data]) => [path, `${data}`]))).toMatchObject(files);
  expect(packageOf("ada:kites@1.0.0", "", Object.fromEntries(Object.entries(files).reverse())).bytes).toEqual(bytes);
});

test("dotfiles, a receipt and whatever lies beside the mod are not taken", () => {
  const extras = ["ada/kites/.modyard-receipt.json", "ada/kites/.npmrc", "install.js"];
  const { mods } = open(tarballOf(Object.fromEntries(extras.map((path) => [`package/${path}`, "x"]))));
  expect([...mods[0].files.keys()]).toEqual(["mod.toml"]);
});

const manifest = (text) => ({ "package/ada/kites/mod.toml": `[mod]\n${text}` });
const json = (changes) => ({ "package/package.json": JSON.stringify({ ...GOOD.manifest, ...changes }) });

test.each([
  ["a path that climbs out", { "package/ada/kites/../../../x": "" }, "unsafe-archive"],
  ["a path with backslashes that climbs out", { "package/ada\\..\\..\\x": "" }, "unsafe-archive"],
  ["an absolute path", { "/x": "" }, "unsafe-archive"],
  ["a symbolic link", { "package/ada/kites/x": { type: "SymbolicLink", linkpath: "../y" } }, "unsafe-archive"],
  ["a hard link", { "package/ada/kites/x": { type: "Link", linkpath: "package/package.json" } }, "unsafe-archive"],
  ["a named pipe", { "package/ada/kites/x": { type: "FIFO" } }, "unsafe-archive"],
  ["a device's name", { "package/ada/kites/aux.txt": "" }, "unportable-name"],
  ["two manifests that differ in case", { "package/ada/kites/MOD.toml": "" }, "name-clash"],
  ["a size that it does not have", { "package/ada/kites/x": { size: 2 ** 32 } }, "bad-archive"],
  ["a second mod", { "package/bob/game/mod.toml": "" }, "false-metadata"],
  ["another mod", { "package/ada/kites/mod.toml": null, "package/bob/game/mod.toml": "" }, "false-metadata"],
  ["no mod", { "package/ada/kites/mod.toml": null }, "missing-manifest"],
  ["no package.json", { "package/package.json": null }, "false-metadata"],
  ["another name", json({ name: "@bob/modyard-game" }), "false-metadata"],
  ["another version in its package.json", json({ version: "2.0.0" }), "false-metadata"],
  ["another version", manifest('version = "2.0.0"'), "false-metadata"],
  ["a hidden need", manifest(`version = "1.0.0"\n${ranges("needs", { "a:b": "*" })}`), "false-metadata"],
  ["a hidden ask", manifest('version = "1.0.0"\n[asks]\nmoderate = "x"'), "false-metadata"],
  ["a hidden service", manifest('version = "1.0.0"\n[declares]\nservices = ["shop"]'), "false-metadata"],
  ["a broken manifest", manifest("version = "), "toml-syntax"],
])("a package with %s is refused", (_, entries, code) => {
  expect(open(tarballOf(entries)).diagnostics).toMatchObject([{ code }]);
});

test.each([
  ["that is no gzip", Buffer.from("<html>")],
  ["that is cut short", GOOD.bytes.subarray(0, 200)],
  ["whose tar is cut short", gzipSync(gunzipSync(GOOD.bytes).subarray(0, 600))],
  ["that is compressed twice", gzipSync(GOOD.bytes)],
  ["that is only text", gzipSync("text ".repeat(500))],
])("a file %s is refused", (_, bytes) => {
  expect(open(bytes).diagnostics).toMatchObject([{ code: "bad-archive" }]);
});

test("the loader, which can read only the packages, stops inflating a gzip bomb at the limit", async () => {
  const request = requestFor(Buffer.concat([GOOD.bytes, ...Array(1000).fill(gzipSync(Buffer.alloc(2 ** 24)))]));
  expect(needsOfJob("openPackages", request)).toEqual({ read: [request.folder], list: [], tools: [] });
  expect((await runLoader("openPackages", request)).diagnostics).toMatchObject([{ code: "archive-too-large" }]);
});

test("large packages are answered a few at a time", () => {
  const large = tarballOf({ "package/ada/kites/large.bin": "x".repeat(40 * 2 ** 20) });
  expect(openPackages(requestFor(large, large, large), { monitor: NO_MONITOR }).mods).toHaveLength(2);
});
