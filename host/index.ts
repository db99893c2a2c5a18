export type { Diagnostic } from "./formats/diagnostic.ts";
export type { Service } from "./server/services/types.ts";
export { type Host, type HostOptions, type Log, startHost } from "./server/start-host.ts";
