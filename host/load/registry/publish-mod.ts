import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isInRange } from "../../content/manifest/versions.ts";
import { MANIFEST } from "../../content/names.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { messageOf } from "../../formats/wording.ts";
import { cleanUpAtSignal } from "../../runtime/clean-up-at-signal.ts";
import { npmCommand } from "../../runtime/package-managers.ts";
import { tryRemovePath } from "../../runtime/remove-path.ts";
import { ContentError } from "../content-error.ts";
import { contentError, writeError } from "../sharing/errors.ts";
import { locateMod } from "../sharing/locate-mod.ts";
import { type PackedFiles, readForPacking, summarizeFiles } from "../sharing/pack-mod.ts";
import type { DescribedMod } from "./describe-mods.ts";
import { shownRegistry } from "./npm-settings.ts";
import { packageNameOf } from "./package-metadata.ts";
import { type RegistryClient, type RegistryOptions, withRegistry } from "./registry-client.ts";
import { describeWorkshop } from "./workshop-state.ts";
import { hashOf, writePackage } from "./write-package.ts";

interface Options extends RegistryOptions {
  readonly workshop?: string | undefined;
  readonly dryRun?: boolean | undefined;
  /** The dist-tag. Left out: npm's setting, or "next" for a prerelease if that is not set. */
  readonly tag?: string | undefined;
  /** Whether npm must keep off standard output. */
  readonly json?: boolean | undefined;
}

interface PublishReport extends PackedFiles {
  readonly id: string;
  readonly version: string;
  /** The package's. */
  readonly name: string;
  readonly registry: string;
  /** False after a dry run. */
  readonly published: boolean;
  readonly bytes: number;
  readonly integrity: string;
  /** Warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Checks and packs a mod, named by its id or its folder, and has the user's npm publish it. Rejects with a `ContentError`. */
export async function publishMod(named: string, options: Options): Promise<PublishReport> {
  const place = locateMod(named, options.workshop);
  const { id, root, folder } = place;
  const [packed, described] = await Promise.all([readForPacking(place), describeWorkshop(root)]);
  const { version } = packed;
  if (version.includes("+")) {
    const message = `npm drops what follows the "+" of a version, so ${version} cannot be published`;
    throw contentError(join(folder, MANIFEST), {
      code: "bad-version",
      message,
      hint: `write "${version.split("+")[0]}"`,
    });
  }
  const mod = { ...(described.get(id) as DescribedMod), version };
  const tarball = writePackage(mod, packed.files);
  return withRegistry(options, async (client) => {
    if (client.bundled.has(id)) {
      const message = `${id} comes with Modyard, so "modyard add" never takes it from a registry`;
      throw contentError(folder, { code: "built-in-mod", message, hint: "publish a copy under your own name" });
    }
    const registry = shownRegistry(client.registryOf(id));
    const published = !options.dryRun && !client.settings.flat.dryRun;
    if (published) await runNpmPublish(client, mod, tarball, options);
    return {
      ...{ id, version, name: packageNameOf(id), registry, published },
      ...{ bytes: tarball.length, integrity: hashOf(tarball, "sha512"), ...summarizeFiles(packed) },
      diagnostics: [...packed.diagnostics, ...(published ? await warnOfNeeds(client, mod) : [])],
    };
  });
}

/** npm gets the terminal, to ask for a one-time password, and runs in this folder, to find the same settings as we did. */
async function runNpmPublish(
  client: RegistryClient,
  { id, version }: DescribedMod,
  tarball: Uint8Array,
  { registry, json, tag }: Options,
): Promise<void> {
  const { settings } = client;
  const address = registry && client.registryOf(id).href;
  const flags = {
    "ignore-scripts": "true",
    // "npm run -s" hands its silence down, which would hide why npm fails.
    loglevel: settings.flat.silent ? "error" : undefined,
    access: settings.flat.access ? undefined : "public",
    tag: tag ?? (version?.includes("-") && settings.isDefault("tag") ? "next" : undefined),
    registry: address,
    [`@${id.split(":")[0]}:registry`]: address,
  };
  const fail = (message: string, hint: string) =>
    new ContentError([client.diagnose(id, { code: "publish-failed", message, hint })]);
  const scratch = mkdtempSync(join(tmpdir(), "modyard-publish-"));
  const cleanUp = cleanUpAtSignal(() => tryRemovePath(scratch));
  const file = join(scratch, "package.tgz");
  try {
    writeFileSync(file, tarball);
    const args = Object.entries(flags).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
    const npm = spawn(...npmCommand(["publish", file, ...args]), { stdio: [0, json ? 2 : 1, 2] });
    const [status] = await once(npm, "exit").catch((error) => {
      throw fail(
        `npm cannot be started: ${messageOf(error)}`,
        "install npm, which comes with Node, and put it on PATH",
      );
    });
    if (status === 0) return;
    const packument = await client.packument(id).catch(() => null);
    const hint = packument?.versions.some((each) => each.version === version)
      ? `raise the version in ${MANIFEST}: the registry has ${version} already`
      : `log in with "npm login" as an owner of @${id.split(":")[0]}; give each release a new version, and one below the latest a --tag`;
    throw fail(`npm did not publish ${packageNameOf(id)}@${version}; its reason is above`, hint);
  } catch (error) {
    throw writeError(scratch, error);
  } finally {
    cleanUp();
  }
}

/** The mod is published by now, so a registry that fails here is not worth a word. */
async function warnOfNeeds(client: RegistryClient, { id, needs }: DescribedMod): Promise<Diagnostic[]> {
  const checks = Object.entries(needs).map(async ([need, range]) => {
    if (client.bundled.has(need)) return [];
    const packument = await client.packument(need).catch(() => undefined);
    if (packument === undefined || packument?.versions.some(({ version }) => isInRange(version, range))) return [];
    const message = `${id} needs ${need} ${range}, which the registry does not have`;
    const hint = "publish that too: until then, only those who have it already can add this mod";
    return [client.diagnose(need, { severity: "warning", code: "unpublished-need", message, hint })];
  });
  return (await Promise.all(checks)).flat();
}
