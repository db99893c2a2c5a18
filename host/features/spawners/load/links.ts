import type { DataNode } from "./data-node.ts";
import type { EntryKind } from "./kinds.ts";

/** How a field's reader finds what a name in a file stands for. */
export interface Links {
  /** The entry's full key. */
  entry(kind: EntryKind, node: DataNode): string | undefined;
  /** The archetype's full name. */
  archetype(node: DataNode): string | undefined;
  /** The block as the ground names it. */
  block(node: DataNode): string | undefined;
}

/** For a patch that does not apply: it is checked for all but its names. */
export const NO_LINKS: Links = { entry: () => undefined, archetype: () => undefined, block: () => undefined };
