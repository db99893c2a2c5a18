import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../formats/wording.ts";
import { findNpmScript, findOnPath } from "../../runtime/package-managers.ts";
import { contentError } from "../sharing/errors.ts";
import { loadNpm, type NpmConfig } from "./npm-libraries.ts";

/** The settings that the user's npm has in this folder, from its files and the environment. Rejects with a `ContentError`. */
export async function readNpmSettings(): Promise<NpmConfig> {
  const { Config, definitions } = loadNpm();
  // npm finds its global settings from the Node that runs it, and this process may run on one that Modyard fetched.
  const node = findOnPath(process.platform === "win32" ? "node.exe" : "node");
  const config = new Config({
    ...definitions,
    npmPath: dirname(dirname(findNpmScript())),
    execPath: node ? realpathSync(node) : process.execPath,
    argv: [],
    // Loading writes to the environment that it is given.
    env: { ...process.env },
  });
  try {
    await config.load();
    // This reads the files that the settings name, such as `cafile`.
    void config.flat;
    return config;
  } catch (error) {
    throw badSettings(`npm's settings cannot be read: ${messageOf(error)}`);
  }
}

/** The registry of this package, or the default one. `override` is that of --registry, which also beats a scope's. */
export function chooseRegistry({ flat }: NpmConfig, override: string | undefined, name?: string): URL {
  const address = override ?? (name === undefined ? flat.registry : loadNpm().fetch.pickRegistry(name, flat));
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address.replace(/\/*$/, "/"));
  throw badSettings(
    `the registry that npm's settings give${name ? ` for ${name}` : ""} is not an http or https address`,
  );
}

/** An address can have a password in it. */
export function shownRegistry({ origin, pathname }: URL): string {
  return origin + pathname;
}

function badSettings(message: string): Error {
  return contentError("(npm settings)", { code: "bad-npm-settings", message, hint: '"npm config list" shows them' });
}
