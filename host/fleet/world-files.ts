import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { plainText } from "../formats/plain-text.ts";
import { attempt } from "../runtime/attempt.ts";
import { isWritable } from "../saves/default-save.ts";
import type { Kind } from "./node-config.ts";

const NOTE = "This world has been made in the fleet. While this file is here, no node makes it a second time.\n";

/**
 * What this node knows of the saved worlds' files. A missing file may be on a node that is down, while Redis has lost
 * its pin. So each node that learns of a world writes a marker file where the save would be.
 */
export class WorldFiles {
  /** The ids of the worlds that are this node's to open. */
  readonly held = new Set<string>();
  /** The worlds that are known to have a file, here or on another node. */
  readonly made = new Set<string>();

  readonly #saves = new Map<string, string>();
  readonly #writable = new Set<string>();
  readonly #isAlone: boolean;

  /** Throws when a lone node has nowhere to keep a world. */
  constructor(kinds: Iterable<Pick<Kind, "id" | "fleet">>, isAlone: boolean, log: (message: string) => void) {
    this.#isAlone = isAlone;
    for (const { id, fleet } of kinds) {
      if (fleet.save === null) continue;
      this.#saves.set(id, fleet.save);
      const message = this.#find(id, fleet.save);
      if (message) log(plainText(message));
    }
  }

  /** The worlds that this node would create, if the fleet does not have them. */
  get makeable(): string[] {
    return [...this.#writable].filter((id) => !this.made.has(id));
  }

  /** A session creates a missing file, so a world whose file is gone must not open: it would exist twice. */
  canOpen(id: string): boolean {
    return this.held.has(id) && (!this.made.has(id) || this.#hasFile(id));
  }

  /** Updates `made` with the files that this node's sessions have created, and the worlds that the fleet knows. */
  review(isMadeElsewhere: (id: string) => boolean = () => false): void {
    for (const [id, save] of this.#saves) {
      if (this.made.has(id) || !(this.held.has(id) ? this.#hasFile(id) : isMadeElsewhere(id))) continue;
      this.made.add(id);
      // A node that cannot write there cannot make the world either.
      if (!this.#isAlone) attempt(() => writeFileSync(noteOf(save), NOTE));
    }
  }

  /** Looks for a world's file at the start. Returns a line for the log, unless the file is here. */
  #find(id: string, save: string): string | undefined {
    const folder = dirname(save);
    if (existsSync(save)) {
      this.held.add(id);
      return void this.review();
    }
    if (this.#isAlone) {
      if (!existsSync(folder)) {
        const remedy = "Make it, or mend the kind's save.";
        throw new Error(plainText(`The world ${id} cannot be kept: there is no folder ${folder}. ${remedy}`));
      }
      this.held.add(id);
      return `The world ${id} is new. Its first session makes ${save}.`;
    }
    if (existsSync(noteOf(save))) {
      this.made.add(id);
      return `The world ${id} has been made, says ${noteOf(save)}, and its file is not on this node.`;
    }
    if (!isWritable(folder)) return `The world ${id} cannot be made on this node, which cannot write in ${folder}.`;
    this.#writable.add(id);
    return `The world ${id} is not on this node. If it is on no other, its first session here makes ${save}.`;
  }

  #hasFile(id: string): boolean {
    const save = this.#saves.get(id) ?? "";
    // By itself, statSync throws for a folder that may not be read.
    return existsSync(save) && statSync(save).isFile();
  }
}

function noteOf(save: string): string {
  return `${save}.made`;
}
