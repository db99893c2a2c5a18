import { statSync } from "node:fs";
import { attempt } from "../attempt.ts";
import { type CallList, uint64s } from "./call-list.ts";
import type { Permissions } from "./layers.ts";

/** LANDLOCK_ACCESS_FS_*, of linux/landlock.h. */
const Access = {
  execute: 1 << 0,
  writeFile: 1 << 1,
  readFile: 1 << 2,
  readFolder: 1 << 3,
  removeFolder: 1 << 4,
  removeFile: 1 << 5,
  makeFolder: 1 << 7,
  makeFile: 1 << 8,
  makeLink: 1 << 12,
  refer: 1 << 13,
  truncate: 1 << 14,
} as const;

const READ = Access.readFile | Access.readFolder;
const WRITE = Object.values(Access).reduce((all, right) => all | right, 0) & ~Access.execute;
const OF_FILES = Access.execute | Access.writeFile | Access.readFile | Access.truncate;
/** How many file rights each version of the ABI has. Each of them is denied unless a rule grants it. */
const RIGHTS_BY_VERSION = [0, 13, 14, 15, 15, 16];
/** The versions from which Landlock can shut off TCP, and signals and abstract sockets. */
const [LANDLOCK_TCP, LANDLOCK_SCOPES] = [4, 6];
const [BIND_AND_CONNECT, SOCKETS_AND_SIGNALS, RULE_PATH_BENEATH] = [3, 3, 1];
const [AT_FDCWD, O_PATH] = [-100, 0o10000000];

/** Adds the calls that hide every other file, and shut TCP and signals off where this version of Landlock can. */
export function addLandlock(list: CallList, version: number, permissions: Permissions): void {
  const known = 2 ** (RIGHTS_BY_VERSION[version] ?? Math.max(...RIGHTS_BY_VERSION)) - 1;
  // An older kernel accepts fields that it does not know, if they are zero.
  const handled = uint64s(
    known,
    version >= LANDLOCK_TCP ? BIND_AND_CONNECT : 0,
    version >= LANDLOCK_SCOPES ? SOCKETS_AND_SIGNALS : 0,
  );
  const ruleset = list.call("landlock_create_ruleset", [handled, handled.length]);

  function allow(paths: readonly string[] | undefined, rights: number): void {
    for (const path of new Set(paths)) {
      const isFolder = attempt(() => statSync(path, { throwIfNoEntry: false })?.isDirectory());
      if (isFolder === undefined) continue;
      const rule = list.put(uint64s(rights & known & (isFolder ? known : OF_FILES), 0));
      // The path may have gone since. A rule that is missing only allows less.
      const fd = list.attempt("openat", [AT_FDCWD, path, O_PATH], { at: rule + 8 });
      list.attempt("landlock_add_rule", [ruleset, RULE_PATH_BENEATH, rule]);
      // A rule is tied to an inode, and /proc makes a new one for a file that nobody has kept open.
      if (!path.startsWith("/proc/")) list.attempt("close", [fd]);
    }
  }

  allow(permissions.read, READ);
  if (permissions.supervises) allow(["/proc"], READ);
  allow(permissions.list, Access.readFolder);
  allow(permissions.write, WRITE);
  allow(permissions.run, Access.readFile | Access.execute);
  list.call("landlock_restrict_self", [ruleset]);
}
