import { createHash } from "node:crypto";
import { readManifest } from "../../../host/content/manifest/read-manifest.ts";
import { SourceText } from "../../../host/formats/source-text.ts";
import { TABLES } from "../../../host/load/features.ts";
import { describeMod } from "../../../host/load/registry/describe-mods.ts";
import { KEYWORD, modMetadata, packageNameOf } from "../../../host/load/registry/package-metadata.ts";
import { writePackage } from "../../../host/load/registry/write-package.ts";
import type { Files } from "../write-mods.ts";

export const integrityOf = (bytes) => `sha512-${createHash("sha512").update(bytes).digest("base64")}`;

/** The package of `spec`, as in "ada:kites@1.0.0", and what a registry would say of it. `more` follows its [mod] table. */
export function packageOf(spec: string, more = "", files: Files = {}) {
  const [id, version] = spec.split("@");
  const text = `[mod]\nversion = "${version}"\n${more}`;
  const mod = { ...describeMod(id, readManifest(new SourceText("mod.toml", text), TABLES)), version };
  const all = Object.entries({ "mod.toml": text, ...files }).map(([path, data]) => [path, Buffer.from(data)] as const);
  const bytes = writePackage(mod, new Map(all));
  const about = { name: packageNameOf(id), version, description: mod.description, keywords: [KEYWORD] };
  const dist = { integrity: integrityOf(bytes), shasum: createHash("sha1").update(bytes).digest("hex") };
  return { bytes, manifest: { ...about, modyard: modMetadata.parse(mod), dist } };
}

/** A manifest's table of ranges, as in `ranges("needs", { "ada:kites": "^1" })`. */
export function ranges(table: string, byId: Record<string, string>) {
  return `[${table}]\n${Object.entries(byId)
    .map(([id, range]) => `"${id}" = "${range}"\n`)
    .join("")}`;
}
