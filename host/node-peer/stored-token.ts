import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { succeeds } from "../runtime/attempt.ts";
import { tryRemovePath } from "../runtime/remove-path.ts";
import { userFolder } from "../runtime/user-folder.ts";

const PREFIX = "modyard-secret-1:";

/** This user's token for a name. It is derived from one secret in the user's data folder, created on first use. */
export function storedToken(name: string): string {
  const file = join(userFolder(), "secret");
  let text: string;
  try {
    if (!existsSync(file)) createSecret(file);
    text = readFileSync(file, "utf8").trim();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot keep your identity in ${file} (${code}). Set MODYARD_HOME to a folder of yours.`, {
      cause,
    });
  }
  if (!new RegExp(`^${PREFIX}[\\da-f]{64}$`).test(text)) {
    throw new Error(`${file} is damaged, or from a newer Modyard. Restore it, or delete it to become a new player.`);
  }
  return createHmac("sha256", text).update(name.normalize("NFC")).digest("hex");
}

function createSecret(file: string): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, `${PREFIX}${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    // Unlike a rename, a link cannot replace the secret of a command that began at the same moment.
    if (!succeeds(() => linkSync(draft, file)) && !existsSync(file)) renameSync(draft, file);
  } finally {
    tryRemovePath(draft);
  }
}
