import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../host/runtime/package-paths.ts";

/** The licences of the packages that `inputs`, the files that went into the bundles, belong to. */
export function collectNotices(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].sort().map((folder) => readNotice(join(packageRoot, folder)));
  notices.push("web/draco_*: Google's Draco decoder (Apache-2.0), https://www.apache.org/licenses/LICENSE-2.0\n");
  return ["The files in this folder contain code from the packages below.\n", ...notices].join(`\n${"-".repeat(80)}\n`);
}

function readNotice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Record<
    string,
    string
  >;
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8"));
  return [`${name} ${version} (${license})\n`, ...texts].join("\n");
}
