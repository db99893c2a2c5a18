// Control characters, line separators, and the marks that reorder the text around them.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\t" };

/** Makes untrusted text safe to print as one line in a terminal, by escaping control characters. Tabs stay. */
export function plainText(text: string): string {
  return text.replace(
    UNSAFE,
    (unsafe) => SHORT_ESCAPES[unsafe] ?? `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Like `plainText`, for display to people: a line break becomes a space, and other control characters go. */
export function oneLine(text: string): string {
  return text.replace(UNSAFE, (unsafe) => (/\s/.test(unsafe) ? " " : "")).trim();
}
