import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { NetworkConfig } from "../content/config.ts";
import { chooseWorkshop } from "../content/find-mods.ts";
import { compareText, isName, NAME_RULE, suggestName } from "../content/names.ts";
import { readChoices, type ServerConfigFile } from "../content/read-choices.ts";
import type { FleetChoices } from "../content/read-fleet.ts";
import { shownPath } from "../content/shown-path.ts";
import { type Diagnostic, isError } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { ContentError } from "../load/content-error.ts";
import { type Loaded, load } from "../load/load.ts";
import { BanList } from "../server/peers/bans.ts";
import type { Description } from "../wire/lobby.ts";

export interface NodeConfigRequest {
  readonly workshop?: string | undefined;
  /** The node's own server.toml. */
  readonly config?: string | undefined;
  /** A folder of NAME.toml or NAME/server.toml. */
  readonly kinds?: string | undefined;
  readonly port?: number | undefined;
  readonly bind?: string | undefined;
}

/** A node's settings, and the kinds of session that it offers. */
export interface NodeConfig {
  readonly network: NetworkConfig;
  readonly fleet: FleetChoices;
  readonly kinds: ReadonlyMap<string, Kind>;
  readonly diagnostics: readonly Diagnostic[];
}

export interface Kind {
  readonly id: string;
  /** Loaded once, for all sessions of this kind. */
  readonly loaded: Loaded;
  readonly network: NetworkConfig;
  readonly fleet: FleetChoices;
  readonly description: Description;
}

/** The keys that a kind's file may set. The other keys of these two tables belong to the node. */
const OWN_KEYS = {
  network: ["password", "ban_file", "max_players", "max_players_per_address", "handshake_seconds", "timeout_seconds"],
  fleet: ["save", "empty_seconds", "seat_seconds"],
} as const;

/** Loads every kind, so that a fault stops the node's start and not a player's join. */
export async function readNodeConfig(
  request: NodeConfigRequest,
  publicUrl: URL | undefined,
  password?: string,
): Promise<NodeConfig> {
  const workshop = chooseWorkshop(request.workshop);
  const node = readChoices(workshop, request);
  const { origins } = node.config.network;
  const network = { ...node.config.network, origins: publicUrl ? [...origins, publicUrl.origin] : origins };
  const diagnostics = node.documents.flatMap((document) => document.diagnostics);
  if (diagnostics.some(isError)) throw new ContentError(diagnostics);

  if (request.kinds !== undefined && node.fleet.save !== null) {
    const fault = { code: "no-effect", message: "with --kinds, the node's own file is no kind of session" };
    const save = node.file.child("fleet").child("save");
    diagnostics.push(save.diagnose({ ...fault, severity: "warning", hint: "move it to the world's own file" }, "key"));
  }

  const kinds = new Map<string, Kind>();
  const files = request.kinds === undefined ? [["default", request.config] as const] : listKindFiles(request.kinds);
  let isPlayable = true;
  for (const [id, config] of files) {
    try {
      const paths = { workshop: request.workshop, config };
      const own = readChoices(workshop, { config });
      const isNamed = request.kinds === undefined || own.file.child("session").child("name").value !== undefined;
      const found = await load(paths);
      const loaded = isNamed ? found : renamed(found, id);
      diagnostics.push(...loaded.diagnostics, ...(request.kinds === undefined ? [] : findStrayKeys(own)));
      const shared = { ...network, ...(password && { password }) };
      const hosted = { ...shared, ...given(own, "network", own.config.network) };
      // Without --kinds, the one file is the node's too, and the environment overrides it.
      if (password && request.kinds === undefined) hosted.password = password;
      // Throws if the ban file has a fault.
      new BanList(hosted.banFile);
      const fleet = { ...node.fleet, save: null, ...given(own, "fleet", own.fleet) };
      kinds.set(id, { id, loaded, network: hosted, fleet, description: describe(loaded, hosted, fleet) });
    } catch (error) {
      if (!(error instanceof ContentError)) throw error;
      diagnostics.push(...error.diagnostics);
      isPlayable = false;
    }
  }
  // Kinds that share a mod share its faults.
  const distinct = [...new Map(diagnostics.map((each) => [JSON.stringify(each), each])).values()];
  if (!isPlayable) throw new ContentError(distinct);
  checkSaves([...kinds.values()]);
  return { network, fleet: node.fleet, kinds, diagnostics: distinct };
}

/** Names a session after its kind, or every row of the lobby would have the same title. */
function renamed(loaded: Loaded, name: string): Loaded {
  return { ...loaded, config: { ...loaded.config, session: { ...loaded.config.session, name } } };
}

/** Refuses two kinds with the same save, since a kind's file often begins as a copy of another. */
function checkSaves(kinds: readonly Kind[]): void {
  const owners = new Map<string, string>();
  for (const { id, fleet } of kinds) {
    const { save } = fleet;
    if (save === null) continue;
    const other = owners.get(save);
    if (other)
      throw new Error(
        plainText(`The kinds ${other} and ${id} both have the save ${shownPath(save)}. Give each its own.`),
      );
    owners.set(save, id);
  }
}

function listKindFiles(folder: string): Map<string, string> {
  const remedy = "--kinds names a folder with a NAME.toml, or a NAME/server.toml, for each kind of session.";
  const fault = (text: string): Error => new Error(plainText(text));
  const files = new Map<string, string>();
  let names: string[];
  try {
    names = readdirSync(folder).sort(compareText);
  } catch (error) {
    throw fault(`Cannot read the folder ${folder} (${(error as NodeJS.ErrnoException).code}). ${remedy}`);
  }
  for (const name of names.filter((each) => !/^\.|(^|[-.])bans\.toml$/i.test(each))) {
    const id = name.replace(/\.toml$/i, "");
    const file = id === name ? join(folder, name, "server.toml") : join(folder, name);
    if (id === name && !existsSync(file)) continue;
    const other = files.get(id);
    if (other) throw fault(`${shownPath(other)} and ${shownPath(file)} are both the kind ${id}. Rename one.`);
    if (!isName(id))
      throw fault(
        `A kind needs ${NAME_RULE}. Rename ${shownPath(join(folder, name))} to ${suggestName(id)}${name.slice(id.length)}.`,
      );
    files.set(id, file);
  }
  if (files.size === 0) throw fault(`There is no kind of session in ${folder}. ${remedy}`);
  return files;
}

/** The entries of `values` that the kind's file sets and is allowed to set. */
function given<Values extends object>(
  { file }: ServerConfigFile,
  table: keyof typeof OWN_KEYS,
  values: Values,
): Partial<Values> {
  const set = OWN_KEYS[table].filter((key) => file.child(table).child(key).value !== undefined);
  const names = set.map((key) => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name))) as Partial<Values>;
}

function findStrayKeys({ file }: ServerConfigFile): Diagnostic[] {
  return Object.entries<readonly string[]>(OWN_KEYS).flatMap(([table, own]) =>
    Object.keys(file.child(table).value ?? {})
      .filter((key) => !own.includes(key))
      .map((key) => {
        const message = `${key} is the node's, and means nothing in a kind of session`;
        const hint = "move it to the server.toml that --config names, or else the workshop's own";
        return file.child(table).child(key).diagnose({ severity: "warning", code: "node-key", message, hint }, "key");
      }),
  );
}

function describe(
  { config, content }: Loaded,
  { password, maxPlayers }: NetworkConfig,
  fleet: FleetChoices,
): Description {
  const locked = password !== null;
  const shown = locked ? { map: null, mods: [] } : { map: content.map.name, mods: content.mods.map(({ id }) => id) };
  return { name: config.session.name, locked, saved: fleet.save !== null, ...shown, maxPlayers };
}
