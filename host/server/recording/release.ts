import { readFileSync } from "node:fs";
import { sha256 } from "../../content/sha256.ts";
import { plainText } from "../../formats/plain-text.ts";
import { distFile, readSdkVersion } from "../../runtime/package-paths.ts";
import type { RecordedStart } from "./recorded-forms.ts";

type Release = NonNullable<RecordedStart["release"]>;

export function currentRelease(): Release {
  const programs = ["simulation.js", "guest.js"].map((name) => readFileSync(distFile(name)));
  const build = sha256(Buffer.concat(programs)).slice(0, 8);
  return { version: readSdkVersion(), build, platform: `${process.platform}-${process.arch}` };
}

/** A sentence that says how the recording's release differs from this one. Undefined if it does not. */
export function describeOtherRelease(recorded: Release | undefined): string | undefined {
  const name = ({ version, build, platform }: Release): string => `${version} (build ${build}) on ${platform}`;
  const current = name(currentRelease());
  if (recorded && name(recorded) === current) return undefined;
  const maker = recorded ? `Modyard ${name(recorded)}` : "an earlier Modyard";
  return plainText(`The recording is of another release: ${maker} made it, and this is ${current}.`);
}
