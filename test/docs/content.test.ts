import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../host/content/config.ts";
import { CONTENT_LIMITS } from "../../host/content/content-limits.ts";
import { NAMED_KEYS } from "../../host/content/manifest/input-fields.ts";
import { readManifest } from "../../host/content/manifest/read-manifest.ts";
import { MOST_FAULTS_PER_FILE } from "../../host/formats/fault-log.ts";
import { SCENE_LIMITS } from "../../host/formats/gltf/limits.ts";
import { SourceText } from "../../host/formats/source-text.ts";
import { DEEPEST_TOML_NESTING } from "../../host/formats/toml/parse-toml.ts";
import { TABLES } from "../../host/load/features.ts";
import { LOADER_DEFAULTS } from "../../host/load/process/run-loader.ts";
import { SHARING_LIMITS } from "../../host/load/sharing/sharing-limits.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { loadMods } from "../support/loading.ts";
import { mod } from "../support/workshop.ts";

const read = (path: string) => readFileSync(join(packageRoot, path), "utf8");
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
const examplesIn = (page: string) => captures(read(page), /```toml\n(.*?)```/gs);

test("docs/diagnostics.md lists exactly the codes that the source gives", () => {
  const folders = ["formats", "content", "sandbox/bundle", "load", "features", "levels", "fleet"];
  const source = readdirSync(join(packageRoot, "host"), { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".ts") && folders.some((folder) => path.startsWith(`${folder}/`)))
    .map((path) => read(`host/${path}`));
  const given = captures(
    source.join(""),
    /(?:\bcode(?::| =)|\.(?:warn|error|fatal)\()\s*"([a-z][a-z\d-]*|[A-Z]+\d+)"/g,
  );
  expect(captures(read("docs/diagnostics.md"), /^\| `([\w-]+)` /gm).sort()).toEqual([...new Set(given)].sort());
});

test("docs/limits.md states every limit, with its value", () => {
  const { modSeconds, memoryMb, abandonedMods } = LOADER_DEFAULTS;
  const limits = [CONTENT_LIMITS, SCENE_LIMITS, SHARING_LIMITS].flatMap((group) => Object.values(group));
  limits.push(DEEPEST_TOML_NESTING, MOST_FAULTS_PER_FILE, modSeconds, memoryMb * 2 ** 20, abandonedMods);
  const stated = captures(read("docs/limits.md").split("\n## ")[0], /\| ([\d,.]+(?: \w+)?) +\|$/gm).map(
    (cell) => Number.parseFloat(cell.replaceAll(",", "")) * (cell.endsWith("MB") ? 2 ** 20 : 1),
  );
  expect(stated.sort()).toEqual(limits.sort());
});

test("the examples in docs/mod-toml.md make a faultless manifest, and it names every key that an action can have", () => {
  const { diagnostics } = readManifest(new SourceText("mod.toml", examplesIn("docs/mod-toml.md").join("\n")), TABLES)
    .node.document;
  expect(diagnostics).toEqual([]);
  for (const key of NAMED_KEYS.filter((name) => !/^f\d/.test(name)))
    expect(read("docs/mod-toml.md")).toContain(`\`${key}\``);
});

test("the example in docs/server-toml.md loads, and the defaults of its limits are the real ones", async () => {
  const [example] = examplesIn("docs/server-toml.md");
  const { codes } = await loadMods([
    mod("ada:race", "[settings.laps]\ndefault = 3"),
    mod("ada:coins"),
    { "server.toml": example },
  ]);
  expect(codes).toEqual([]);
  for (const [name, value] of Object.entries(DEFAULT_LIMITS)) {
    const key = name.replace(/[A-Z]/g, "_$&").toLowerCase();
    expect(read("docs/server-toml.md")).toMatch(new RegExp(`\`${key}\` +\\| \`${value}\``));
  }
});
