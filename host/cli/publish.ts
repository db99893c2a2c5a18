import type { Command } from "commander";
import { type RegistryFlags, withRegistryFlags, withWorkshopFlag } from "./flags.ts";
import { describeContents, describeSize } from "./pack.ts";
import { report } from "./report.ts";

type PublishFlags = RegistryFlags & { readonly dryRun?: true; readonly tag?: string };

export function addPublishCommand(program: Command): void {
  withRegistryFlags(withWorkshopFlag(program.command("publish")))
    .description("check a mod and publish it on an npm registry, with your own npm")
    .argument("[mod]", "its id, as in author:mod, or its folder", ".")
    .option("--dry-run", "only list what would be published")
    .option("--tag <name>", 'the dist-tag (default: "latest", or "next" for a prerelease)')
    .action(publish);
}

async function publish(mod: string, flags: PublishFlags): Promise<void> {
  const { publishMod } = await import("../load/registry/publish-mod.ts");
  await report(publishMod(mod, flags), flags, (outcome) => {
    const { id, version, name, registry, published, files } = outcome;
    const what = `${id} ${version} as ${name} on ${registry} (${describeSize(outcome)})`;
    return [
      ...(published ? [`Published ${what}.`] : [`Would publish ${what}:`, ...files.map((path) => `  ${path}`)]),
      ...describeContents(outcome),
    ];
  });
}
