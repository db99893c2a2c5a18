import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { plainText } from "../formats/plain-text.ts";
import { isWritable } from "../saves/default-save.ts";
import type { Kind } from "./read-plan.ts";

const NOTE = "This world has been made in the fleet. While this file is here, no node makes it a second time.\n";

/**
 * What this node knows of the saved worlds' files. Among other nodes, a missing file may be on one that is down while Redis
 * has forgotten its pin. So each node that learns of a world leaves a note where the file would be.
 */
export class WorldFiles {
  /** The ids of the worlds that are this node's to open. */
  readonly held = new Set<string>();
  /** Those that are known to have a file, here or on another node. */
  readonly made = new Set<string>();

  readonly #saves = new Map<string, string>();
  readonly #writable = new Set<string>();
  readonly #isAlone: boolean;

  /** Throws when a node that is alone has nowhere to keep a world. */
  constructor(kinds: Iterable<Pick<Kind, "id" | "fleet">>, isAlone: boolean, log: (message: string) => void) {
    this.#isAlone = isAlone;
    for (const { id, fleet } of kinds) {
      if (fleet.save === null) continue;
      this.#saves.set(id, fleet.save);
      const news = this.#find(id, fleet.save);
      if (news) log(plainText(news));
    }
  }

  /** Those that this node would make, if the fleet has none. */
  get makeable(): string[] {
    return [...this.#writable].filter((id) => !this.made.has(id));
  }

  /** A session makes the file that it does not find, which must not be a second world under the same name. */
  canOpen(id: string): boolean {
    return this.held.has(id) && (!this.made.has(id) || this.#hasFile(id));
  }

  /** Takes note of the files that this node's sessions have made, and of the worlds that the fleet knows. */
  review(isMadeElsewhere: (id: string) => boolean = () => false): void {
    for (const [id, save] of this.#saves) {
      if (this.made.has(id) || !(this.held.has(id) ? this.#hasFile(id) : isMadeElsewhere(id))) continue;
      this.made.add(id);
      try {
        if (!this.#isAlone) writeFileSync(noteOf(save), NOTE);
      } catch {
        // A node that cannot write there cannot make the world either.
      }
    }
  }

  /** Gives a line for the log, unless the file is here. */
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
