// Control characters, line separators, and the marks that reorder the text around them.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\t" };

/** Users' text as one line that a terminal only shows: whatever it would obey is spelled out as an escape. Tabs stay. */
export function plainText(text: string): string {
  return text.replace(
    UNSAFE,
    (unsafe) => SHORT_ESCAPES[unsafe] ?? `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The same for people to read, to whom an escape means nothing: a break becomes a space, and the rest is dropped. */
export function oneLine(text: string): string {
  return text.replace(UNSAFE, (unsafe) => (/\s/.test(unsafe) ? " " : "")).trim();
}
