import { posix } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { type AnyNode, type Program, parse } from "acorn";
import { type PartialMessage, transform } from "esbuild";
import { type CodePosition, describeSyntaxError, isBuildFailure, LOADERS } from "./bundle-faults.ts";
import type { Module } from "./mod-sources.ts";

/** The namespace of esbuild's in which every module lives. */
export const NAMESPACE = "mod";

/** Many plain packages read this, only to choose between their checked and their fast code. */
export const DEFINED = { "process.env.NODE_ENV": '"production"' } as const;

export interface ParsedModule {
  readonly program: Program;
  /** Where a node came from, as esbuild's messages give it. */
  locate(node: AnyNode): { file: string; line: number; column: number };
}

/** A module's syntax tree, without types and with `define` applied, or else its syntax errors. */
export async function parseModule(
  { name, source }: Module,
  define: Readonly<Record<string, string>> = {},
): Promise<ParsedModule | PartialMessage[]> {
  const file = `${NAMESPACE}:${name}`;
  let compiled: { code: string; map: string };
  try {
    const loader = LOADERS.get(posix.extname(name)) ?? "js";
    const options = { loader, define, sourcefile: file, target: "es2023", sourcemap: true, sourcesContent: false };
    compiled = await transform(withoutSourceMap(source.text), options);
  } catch (error) {
    if (isBuildFailure(error)) return error.errors;
    throw error;
  }
  const map = new TraceMap(compiled.map);
  const locate = (position: CodePosition) => {
    const { line, column } = originalPositionFor(map, position);
    return { file, line: line ?? 1, column: Buffer.byteLength(source.line(line ?? 1).slice(0, column ?? 0)) };
  };
  try {
    const program = parse(compiled.code, {
      ecmaVersion: "latest",
      sourceType: "module",
      locations: true,
      allowReturnOutsideFunction: true,
    });
    return { program, locate: ({ loc }) => locate(loc?.start ?? { line: 1, column: 0 }) };
  } catch (error) {
    const { message, position } = describeSyntaxError(error);
    return [{ text: message, location: locate(position) }];
  }
}

/** esbuild follows a file's last source map comment, even to a file: URL. So this appends one that leads nowhere. */
export function withoutSourceMap(text: string): string {
  return text.includes("sourceMappingURL") ? `${text}\n//# sourceMappingURL=none:\n` : text;
}

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((child) => typeof child?.type === "string");
}

/** `start` and all the nodes that `next` leads to from it. */
export function walk(start: AnyNode, next: (node: AnyNode) => readonly AnyNode[] = childrenOf): Set<AnyNode> {
  const nodes = new Set([start]);
  for (const node of nodes) for (const child of next(node)) nodes.add(child);
  return nodes;
}
