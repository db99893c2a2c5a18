import { checkText, describe, quoteAll } from "./checks.ts";

/** Returns the path as the host lists it. */
export function checkDeclaredFile(path: unknown, kind: "sounds" | "images", declared: readonly string[]): string {
  const clean = checkText(path, "a file's path", 1000).replaceAll("\\", "/").replace(/^\.\//, "").normalize("NFC");
  if (declared.includes(clean)) return clean;
  const known = declared.length > 0 ? `, which has ${quoteAll(declared)}` : "";
  throw new Error(
    `this mod does not declare ${describe(path)}; add it to ${kind} under [declares] in mod.toml${known}`,
  );
}
