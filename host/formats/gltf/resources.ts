import { attempt } from "../../runtime/attempt.ts";
import { latin1Bytes } from "../decode-text.ts";
import { getOrCreate } from "../multimap.ts";
import type { ValuePath } from "../value-node.ts";
import { quote } from "../wording.ts";
import { COPY_AGAIN, isLfsPointer, PULL_LFS } from "./container.ts";
import type { Faults } from "./faults.ts";
import type { SceneReading, SceneSource } from "./scene.ts";
import { type Gltf, meshoptOf } from "./schema.ts";

/** A file's buffers by index. Null is for a fallback buffer of compressed data, which holds nothing. */
export type Buffers = readonly (Uint8Array | null)[];

type Answer = ReturnType<SceneSource["readReferenced"]>;

/** Fetches what a scene's URIs name: from the URI itself or from the mod, and from nowhere else. */
export class Resources {
  readonly #source: SceneSource;
  readonly #faults: Faults;
  readonly #answers = new Map<string, Answer>();

  constructor(source: SceneSource, faults: Faults) {
    this.#source = source;
    this.#faults = faults;
  }

  references(): SceneReading["references"] {
    return [...this.#answers].flatMap(([uri, answer]) => ("bytes" in answer ? [[uri, answer.path] as const] : []));
  }

  readBuffers(gltf: Gltf, binary: Uint8Array | null): Buffers {
    return gltf.buffers.map((buffer, index) => {
      const { uri, byteLength } = buffer;
      const at = ["buffers", index, "uri"];
      if (uri !== undefined && !this.#isLocal(uri, at)) return null;
      if (meshoptOf(buffer)?.fallback) return null;
      const bytes = uri !== undefined ? this.#read(uri, at, "buffer") : index === 0 ? binary : null;
      if (bytes === null || bytes.length >= byteLength) return bytes;
      const name = uri === undefined || isDataUri(uri) ? `buffers[${index}]` : quote(uri);
      this.#faults.error("truncated-file", at, `${name} has ${bytes.length} bytes and needs ${byteLength}`, COPY_AGAIN);
      return null;
    });
  }

  /** The images' bytes by index, with null for an image that cannot be read. */
  readImages(gltf: Gltf, buffers: Buffers): (Uint8Array | null)[] {
    return gltf.images.map(({ uri, bufferView }, index) => {
      const at = ["images", index, "uri"];
      if (uri !== undefined && !this.#isLocal(uri, at)) return null;
      const view = bufferView === undefined ? undefined : gltf.bufferViews[bufferView];
      if (view) return buffers[view.buffer]?.subarray(view.byteOffset, view.byteOffset + view.byteLength) ?? null;
      if (uri !== undefined) return this.#read(uri, at, "texture");
      if (bufferView === undefined) this.#faults.invalid(["images", index], "has no uri and no bufferView");
      return null;
    });
  }

  /** The browser loads the same file, so a URI that it would fetch from elsewhere is refused even where unused. */
  #isLocal(uri: string, at: ValuePath): boolean {
    if (isDataUri(uri) || !spellingsOf(uri).some(isAbsolute)) return true;
    const hint = "put the file in the mod and name it by a relative path, or export as .glb, which embeds it";
    this.#faults.error("remote-uri", at, `${quote(uri)} is not a path inside the mod`, hint);
    return false;
  }

  #read(uri: string, at: ValuePath, kind: "buffer" | "texture"): Uint8Array | null {
    if (isDataUri(uri)) {
      const bytes = decodeDataUri(uri);
      if (bytes === null) this.#faults.invalid(at, "is a data URI that cannot be decoded");
      return bytes;
    }
    const answer = getOrCreate(this.#answers, uri, () => this.#ask(uri));
    if ("bytes" in answer) return answer.bytes;
    if (kind === "texture" && answer.missing) {
      const message = `the texture ${quote(uri)} is missing, so the model is drawn without it`;
      this.#faults.warn("missing-texture", at, message, answer.hint);
    } else {
      this.#faults.error(answer.code, at, `the ${kind} ${quote(uri)} cannot be read: ${answer.message}`, answer.hint);
    }
    return null;
  }

  #ask(uri: string): Answer {
    const [decoded, raw] = spellingsOf(uri);
    let answer = this.#source.readReferenced(decoded);
    if (!("bytes" in answer) && answer.missing && raw !== decoded) {
      const literal = this.#source.readReferenced(raw);
      if ("bytes" in literal) answer = literal;
    }
    if (!("bytes" in answer) || !isLfsPointer(answer.bytes)) return answer;
    return { code: "lfs-pointer", message: "it is a Git LFS pointer", hint: PULL_LFS, missing: false };
  }
}

/** glTF wants URIs percent-encoded, but many exporters write the file's name as it is. */
function spellingsOf(uri: string): [decoded: string, raw: string] {
  const raw = uri.replaceAll("\\", "/");
  return [attempt(() => decodeURIComponent(raw).replaceAll("\\", "/")) ?? raw, raw];
}

/** Whether a path has a scheme, a drive or a root. Browsers ignore leading spaces and some control characters. */
function isAbsolute(path: string): boolean {
  return /^\s*(\/|[a-z][a-z0-9+.-]*:)|\p{Cc}/iu.test(path);
}

export function isDataUri(uri: string): boolean {
  return /^data:/i.test(uri);
}

function decodeDataUri(uri: string): Uint8Array | null {
  const comma = uri.indexOf(",");
  if (comma < 0) return null;
  const text = uri.slice(comma + 1).replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return attempt(() => latin1Bytes(/;base64$/i.test(uri.slice(0, comma)) ? atob(text) : text)) ?? null;
}
