import {
  createCipheriv,
  createDecipheriv,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  hkdfSync,
  randomBytes,
} from "node:crypto";

/** A JSON value that only two nodes can read. `from` is its sender's public key. */
export interface Sealed<Value> {
  readonly from: string;
  readonly data: string;
  /** Never set: it only carries the type. */
  readonly value?: Value;
}

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
/** Messages are padded to a multiple of this, which hides a password's length. */
const BLOCK_BYTES = 512;

/**
 * Encrypts what one node tells another through Redis. The private key never leaves this process, so nodes need no shared
 * secret. It does not stop whoever can write to Redis, who could publish a key of their own.
 */
export class NodeKey {
  readonly #pair = generateKeyPairSync("x25519");
  readonly publicKey = this.#pair.publicKey.export({ type: "spki", format: "der" }).toString("base64");

  seal<Value>(to: string, value: Value): Sealed<Value> {
    const json = Buffer.from(JSON.stringify(value));
    const padded = Buffer.alloc(Math.ceil(json.length / BLOCK_BYTES) * BLOCK_BYTES, " ");
    json.copy(padded);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#keyWith(to), nonce);
    const data = Buffer.concat([nonce, cipher.update(padded), cipher.final(), cipher.getAuthTag()]);
    return { from: this.publicKey, data: data.toString("base64") };
  }

  /** Throws when it was sealed for another key, or has been changed. */
  open<Value>({ from, data }: Sealed<Value>): Value {
    const bytes = Buffer.from(data, "base64");
    const cipher = createDecipheriv(CIPHER, this.#keyWith(from), bytes.subarray(0, NONCE_BYTES));
    cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return JSON.parse(String(Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()])));
  }

  #keyWith(other: string): Buffer {
    const publicKey = createPublicKey({ key: Buffer.from(other, "base64"), type: "spki", format: "der" });
    const secret = diffieHellman({ privateKey: this.#pair.privateKey, publicKey });
    return Buffer.from(hkdfSync("sha256", secret, "", "modyard fleet", 32));
  }
}
