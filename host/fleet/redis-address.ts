import { attempt } from "../runtime/attempt.ts";

export interface RedisAddress {
  /** For ioredis. */
  readonly options: {
    readonly host: string;
    readonly port: number;
    readonly db: number;
    readonly username?: string;
    readonly password?: string;
    readonly tls?: { readonly servername?: string };
  };
  /** Without the user and the password. */
  readonly shown: string;
  /** Takes the password out of text that came from Redis or its client. */
  redact(text: string): string;
}

/** Parses a Redis URL. Its errors never quote the address, which may hold a password. */
export function readRedisAddress(typed: string): RedisAddress {
  const fault = new Error(
    "The Redis address must be like redis://user:password@host:6379/0, or rediss:// for TLS, with any of " +
      ": / ? # @ % in the password percent-encoded. Check --redis or MODYARD_REDIS.",
  );
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname + url.search + url.hash)) {
    throw fault;
  }
  const decode = (text: string): string => {
    const decoded = attempt(() => decodeURIComponent(text));
    if (decoded === undefined) throw fault;
    return decoded;
  };
  const [username, password] = [decode(url.username), decode(url.password)];
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || 6379);
  // Without the colon, the password is in the place of the user name.
  const secret = password || username;
  return {
    options: {
      ...{ host, port, db: Number(url.pathname.slice(1)) },
      ...(username && { username }),
      ...(password && { password }),
      ...(url.protocol === "rediss:" && { tls: /^[\d.]+$|:/.test(host) ? {} : { servername: host } }),
    },
    shown: `${url.hostname}:${port}`,
    redact: (text) => (secret ? text.replaceAll(secret, "***") : text),
  };
}
