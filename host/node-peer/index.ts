export { JoinRefused } from "../peer/join-refused.ts";
export { joinSession } from "./join-session.ts";
export type { JoinSessionOptions, Peer, PeerEntity, PeerEvent } from "./peer.ts";
