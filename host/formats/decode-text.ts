type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** A text file as people save it (UTF-8, UTF-16 or Windows-1252, any BOM, any line ending), with LF and no BOM. */
export function decodeText(bytes: Uint8Array): string {
  return decodeExactly(bytes).replace(/\r\n?/g, "\n");
}

/** As `decodeText`, with the file's own line endings. */
export function decodeExactly(bytes: Uint8Array): string {
  return decode(bytes).text.replace(/^\ufeff+/, "");
}

/** JSON in the encoding of the file `original`, and with its BOM. What Windows-1252 lacks is escaped. */
export function encodeLike(original: Uint8Array, json: string): Uint8Array {
  const { encoding, text: old } = decode(original);
  const text = (/^\ufeff+/.exec(old)?.[0] ?? "") + json;
  if (encoding === "utf-8") return new TextEncoder().encode(text);
  if (encoding === "windows-1252") {
    const alphabet = new TextDecoder(encoding).decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
    const held = text.replace(/[\u0080-\uffff]/g, (character) =>
      alphabet.includes(character)
        ? String.fromCharCode(alphabet.indexOf(character))
        : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    return new Uint8Array(held.length).map((_, index) => held.charCodeAt(index));
  }
  const units = new DataView(new ArrayBuffer(text.length * 2));
  for (let at = 0; at < text.length; at++) units.setUint16(at * 2, text.charCodeAt(at), encoding === "utf-16le");
  return new Uint8Array(units.buffer);
}

function decode(bytes: Uint8Array): { encoding: Encoding; text: string } {
  const [first, second] = bytes;
  const as = (encoding: Encoding, fatal = false) => ({
    encoding,
    text: new TextDecoder(encoding, { fatal, ignoreBOM: true }).decode(bytes),
  });
  // Without a BOM, UTF-16 shows in the zero half of its first character, which our formats keep to ASCII.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return as("utf-16le");
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return as("utf-16be");
  try {
    return as("utf-8", true);
  } catch {
    return as("windows-1252");
  }
}
