import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { decodeText } from "../formats/decode-text.ts";
import type { FaultLog } from "../formats/fault-log.ts";
import { SourceText } from "../formats/source-text.ts";
import { parseToml, tomlFromObject } from "../formats/toml/parse-toml.ts";
import type { TomlNode } from "../formats/toml/toml-node.ts";
import { CONTENT_LIMITS } from "./content-limits.ts";
import type { LoadRequest } from "./loading/request.ts";
import { type HostSettings, readConfig } from "./read-config.ts";
import { readFile } from "./read-file.ts";
import { shownPath } from "./shown-path.ts";

export interface ServerConfigFile extends HostSettings {
  /** server.toml's top table, whether or not there is such a file. */
  readonly file: TomlNode;
  /** Where the faults of server.toml and of the flags collect. */
  readonly documents: readonly FaultLog[];
}

export function readChoices(workshop: string, { config, mods, map, seed, port, bind }: LoadRequest): ServerConfigFile {
  const file = typeof config === "object" ? tomlFromObject("(config)", config) : readServerToml(workshop, config);
  const flags = tomlFromObject("(options)", { mods, map, seed, port, bind });
  const folder = typeof config === "string" ? dirname(resolve(config)) : resolve(workshop);
  return { ...readConfig(file, flags, folder), file, documents: [file.document, flags.document] };
}

function readServerToml(workshop: string, given: string | undefined): TomlNode {
  const path = given === undefined ? join(workshop, "server.toml") : resolve(given);
  const absent = tomlFromObject(shownPath(path), undefined);
  if (given === undefined && !existsSync(path)) return absent;
  const bytes = readFile(path, basename(path), CONTENT_LIMITS.tomlBytes);
  const text = "code" in bytes ? bytes : decodeText(shownPath(path), bytes);
  if (typeof text === "string") return parseToml(new SourceText(shownPath(path), text));
  absent.report(text);
  return absent;
}
