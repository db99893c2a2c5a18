/** Quotes a path for a shell command that is printed for the user to paste. */
export function forShell(path: string): string {
  if (/^[\w./:@+-]+$/.test(path)) return path;
  return process.platform === "win32" ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
}
