import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Tells a .gltf from a .glb, and from a model of another format that was only renamed. A blank start may be JSON. */
export function startsAsJson(bytes: Uint8Array): boolean {
  return /^\s*(\{|$)/.test(legacyHookDecode(bytes.subarray(0, 64)));
}
