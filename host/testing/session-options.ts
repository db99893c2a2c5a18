// Apart from the harness, so that the published types do not reach those of isolated-vm and Rapier.
import type { SESSION_OPTIONS } from "../server/check-options.ts";
import type { HostOptions } from "../server/start-host.ts";

export type SessionOptions = Pick<HostOptions, (typeof SESSION_OPTIONS)[number]>;
