import { parse, TomlError } from "smol-toml";
import { SourceText } from "../source-text.ts";
import { TreeNode } from "../value-node.ts";
import { TomlDocument, type TomlNode } from "./toml-node.ts";

export const DEEPEST_TOML_NESTING = 32;

/**
 * The top table of a file; after a syntax error its value is undefined, and the document holds the error.
 * `parsedText` is for callers that repair the text first, without moving any of it.
 */
export function parseToml(source: SourceText, parsedText: string = source.text): TomlNode {
  const document = new TomlDocument(source, parsedText);
  try {
    return new TreeNode(document, parse(parsedText, { maxDepth: DEEPEST_TOML_NESTING }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const message = (error.message.split("\n")[0] ?? "").replace("Invalid TOML document: ", "this is not valid TOML: ");
    const hint = syntaxHint(message, source.line(error.line));
    const span = { line: error.line, column: error.column, length: 1 };
    document.diagnostics.push(source.diagnose(span, { code: "toml-syntax", message, hint }));
    return new TreeNode(document, undefined);
  }
}

/** Values that came from a program or a command line, to be read by the same rules as a file's. */
export function tomlFromObject(name: string, value: unknown): TomlNode {
  return new TreeNode(new TomlDocument(new SourceText(name, ""), null), value);
}

const HINTS_BY_LINE: readonly (readonly [RegExp, string])[] = [
  [/^(<{7}|={7}|>{7})/, "finish the merge: keep one side and remove the conflict markers"],
  [/^\s*```/, "remove the lines of backticks: they belong to the page that this was copied from"],
  [/[“”‘’„]/, 'use straight quotes ("), not typographic ones'],
  [/[\u00a0\u200b\u3000\ufeff]/, "this line holds an invisible character that is not a plain space: type it again"],
  [/^\s*(\/\/|;)/, "a comment starts with #"],
  [/^\s*(\[[\w.]+\.)?[\w-]+:[\w-]+\s*[=\]]/, 'put a mod\'s id in quotes: "author:mod"'],
  [/^\s*[\w-]+\s*:/, "write key = value, with an equals sign"],
  [/=\s*(True|False|TRUE|FALSE|yes|no|on|off)\s*(#|$)/, "write true or false, in lower case"],
  [/=\s*#[\da-f]{3,8}\b/i, 'put a colour in quotes, such as "#26bfe6": a bare # starts a comment'],
  [/=\s*-?\d+,\d+\s*(#|$)/, "write a decimal point, not a comma"],
  [/[=[,]\s*-?(\.\d|\d+\.(?!\d))/, "a number needs a digit on both sides of its point, such as 0.5"],
  [/=\s*([a-z^~]|\d+\.\d+\.)/i, 'put text in quotes: key = "text"'],
  [/\\/, "write / in a path; a real backslash is written twice"],
];

function syntaxHint(message: string, line: string): string {
  if (message.includes("redefine"))
    return "a key or [table] can be given once; one that repeats is written [[like.this]]";
  if (message.includes("nested")) return `lists and tables can nest ${DEEPEST_TOML_NESTING} deep`;
  const start = line.slice(0, 400);
  const known = HINTS_BY_LINE.find(([pattern]) => pattern.test(start));
  return (
    known?.[1] ?? "each line is a [table] or key = value; look for an unclosed quote or bracket here or just above"
  );
}
