import type { Fault } from "../../formats/diagnostic.ts";
import { faultOfContents, faultOfSize } from "../../formats/file-faults.ts";
import type { LevelFiles } from "../../formats/levels/level-files.ts";
import { LEVEL_LIMITS } from "../../formats/levels/level-limits.ts";
import { quote } from "../../formats/wording.ts";

/** Files by URL. */
export const WEB_FILES: LevelFiles = {
  resolve(written, from) {
    // An editor writes paths and not URLs: "#" and "%" are part of a name, and nothing leads to another origin.
    const parts = written.replace(/\p{Surrogate}/gu, "\ufffd").split(/[\\/]+/);
    const path = parts.map((part) => encodeURI(part).replace(/[#?:]/g, encodeURIComponent)).join("/");
    // A data: URL has no relative paths.
    return URL.canParse(path, from) ? new URL(path, from).href : `nowhere:///${path}`;
  },

  async read(url, signal) {
    try {
      const response = await fetch(url, { signal: signal ?? null });
      if (response.ok) return await readBody(url, response);
      await response.body?.cancel();
      const message = `the server answers ${response.status} for ${quote(url)}`;
      if ([404, 410].includes(response.status)) return { code: "missing-file", message, hint: "check the address" };
      return { code: "unreadable-file", message, hint: "check the server, and try again" };
    } catch (error) {
      signal?.throwIfAborted();
      const hint = "check the address and the connection, and that the server allows this page's origin";
      return { code: "unreadable-file", message: `${quote(url)} cannot be fetched (${String(error)})`, hint };
    }
  },

  async listBeside(url) {
    const message = `the folder of ${quote(url)} cannot be listed over the web`;
    return { code: "unreadable-file", message, hint: 'list the maps under "maps", in place of "patterns"' };
  },
};

/** Stops at the limit, whatever length the server has stated. */
async function readBody(url: string, response: Response): Promise<Uint8Array | Fault> {
  const reader = response.body?.getReader();
  const stated = Number(response.headers.get("content-length")) || 0;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    chunks.push(next.value);
    size += next.value.length;
    const excess = faultOfSize(url, Math.max(size, stated), LEVEL_LIMITS.fileBytes);
    if (!excess) continue;
    await reader?.cancel();
    return excess;
  }
  const bytes = new Uint8Array(await new Blob(chunks).arrayBuffer());
  return faultOfContents(url, bytes) ?? bytes;
}
