import { type LevelFiles, resolveBeside } from "../../formats/levels/level-files.ts";
import { currentFolder, diskFiles, pathOfFileUrl } from "./disk-files.ts";
import { WEB_FILES } from "./web-files.ts";

/** One letter before the colon is a drive. */
const URL_START = /^([a-z][a-z\d+.-]+:\/\/|data:|blob:)/i;

/** URLs by `fetch`, and other paths from the disk. What a file names comes from where that file came from. */
export function defaultFiles(): LevelFiles {
  const disk = diskFiles() ?? WEB_FILES;
  const sourceOf = (path: string) => (URL_START.test(path) ? WEB_FILES : disk);
  return {
    resolve: (written, from) => sourceOf(from).resolve(written, from),
    read: (path, signal) => sourceOf(path).read(path, signal),
    readImage: async (path, signal) => sourceOf(path).readImage?.(path, signal),
    probe: async (path, signal) => sourceOf(path).probe?.(path, signal),
    listBeside: async (path) => (await sourceOf(path).listBeside?.(path)) ?? [],
  };
}

/** Makes a path that a program gives absolute, so that every spelling of a file is one asset. */
export function locator(base: string | URL = "."): (path: string) => string {
  const page = (globalThis as { location?: { href: string } }).location?.href;
  const folder = currentFolder();
  const start = locate(String(base).replace(/[\\/]?$/, "/"), folder === undefined ? (page ?? "") : `${folder}/`);
  return (path) => locate(path, start.endsWith("/") ? start : `${start}/`);
}

function locate(path: string, from: string): string {
  if (!URL_START.test(path) && !URL_START.test(from)) return resolveBeside(path, from);
  const url = URL_START.test(path) ? new URL(path) : new URL(path, from);
  const onDisk = url.protocol === "file:" ? pathOfFileUrl(url) : undefined;
  return onDisk === undefined ? url.href : resolveBeside(onDisk, "");
}
