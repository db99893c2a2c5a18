import { TICK_SECONDS } from "../../sdk/abi.ts";
import { checkVector, describe } from "../../sdk/checks.ts";
import { hasButton, type UiItem } from "../../sdk/ui.ts";
import { type Quat, type Vec3, vec } from "../../sdk/vectors.ts";
import { NodePeer } from "../peer/node/node-peer.ts";
import { CHARACTER } from "../physics/character-size.ts";
import { type Notice, TICKS_BETWEEN_PRESSES } from "../wire/packet.ts";
import type { Rig } from "./rig.ts";

export interface JoinOptions {
  /** The peer's own workshop, which the host checks. Left out, she has the host's content, as a browser does. */
  readonly workshop?: string | undefined;
  /** The secret that her id comes from. Left out, a name is the same player in every session. */
  readonly token?: string | undefined;
}

/** An entity as a player's screen has it. */
export interface SeenEntity {
  readonly archetype: string;
  readonly id: string;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  /** Null while it is the archetype's own; likewise `color`. */
  readonly visible: boolean | null;
  readonly color: string | null;
  readonly label: string;
  readonly animation: string | null;
}

/** A peer on a real socket. Each call steps the session until the mods have handled it. */
export interface TestPlayer {
  readonly id: string;
  readonly name: string;
  /** Feet. */
  readonly position: Vec3;
  /** False while she jumps or falls. */
  readonly grounded: boolean;
  readonly warnings: string[];
  /** What mods have said to her, and chat as "name: text". */
  readonly messages: string[];
  /** The paths of the sounds that she was sent. */
  readonly sounds: string[];
  /** Of packets, since she joined. */
  readonly bytesReceived: number;
  /** What is in her view, oldest first. */
  entities(): { archetype: string; id: string; position: Vec3 }[];
  /** All that she sees of the entity to which its spawner gave this id. */
  entity(id: string): SeenEntity | undefined;
  /** The HUD or panel with this id, if she is being shown one. */
  view(id: string): { readonly title?: string; readonly items: readonly UiItem[] } | undefined;
  /** The words of that HUD or panel: a line for its title and for each item or row. "" if she is not being shown it. */
  viewText(id: string): string;
  teleport(feet: Vec3): Promise<void>;
  /** Walks in a straight line until she is there or is blocked. The height is ignored. */
  walkTo(feet: Vec3): Promise<void>;
  /** Begins a jump, and takes one tick. */
  jump(): Promise<void>;
  /** Aims at the point and presses use. */
  use(point: Vec3): Promise<void>;
  /** Presses and releases a declared action, aiming at `at`. With `pressed`, only that edge. */
  act(action: string, options?: { at?: Vec3; pressed?: boolean }): Promise<void>;
  /** A line of chat, or a command such as "/buy sword". */
  chat(text: string): Promise<void>;
  /** Clicks a button of a HUD or a panel; null closes the panel. */
  click(view: string, button: string | null): Promise<void>;
  leave(): Promise<void>;
}

/** In metres. */
const ARRIVED = 0.005;
/** She is blocked once this many ticks have brought her no nearer. */
const STUCK_TICKS = 15;

export async function joinPlayer(rig: Rig, name: string, options: JoinOptions): Promise<TestPlayer> {
  const heard = { warnings: [] as string[], messages: [] as string[], sounds: [] as string[] };
  const onNotice = (notice: Notice): void => {
    if (notice.type === "warning") heard.warnings.push(notice.text);
    else if (notice.type === "say") heard.messages.push(notice.text);
    else if (notice.type === "chat") heard.messages.push(`${notice.name}: ${notice.text}`);
    else if (notice.type === "sound") heard.sounds.push(notice.path);
  };
  const namesakes = [...rig.session.seats.values()].filter((seat) => seat.name === name).length;
  const token = options.token ?? `the test player ${name}${namesakes || ""}`;
  const password = rig.session.loaded.config.network.password ?? undefined;
  const peer = await NodePeer.join(rig.url, { name, token, password, workshop: options.workshop, onNotice });
  const seat = [...rig.session.seats.values()].find(({ id }) => id === peer.playerId);
  rig.peers.add(peer);
  await rig.step(1);
  let pressedAt = -Infinity;

  const viewOf = (id: string) => [...peer.mirror.views.values()].find((shown) => shown.id === id);

  return {
    id: peer.playerId,
    name,
    ...heard,
    get position() {
      return peer.position;
    },
    get grounded() {
      return peer.mirror.own?.grounded ?? false;
    },
    get bytesReceived() {
      return peer.bytesReceived;
    },
    entities: () =>
      peer.entities().map(({ uid, archetype, position }) => ({ archetype, id: rig.ids.get(uid) ?? "", position })),
    entity(id) {
      const found = peer.entities().find(({ uid }) => rig.ids.get(uid) === id);
      if (!found) return undefined;
      const { archetype, position, rotation, scale, visible, color, label, animation } = found;
      return { archetype, id, position, rotation, scale, visible, color, label, animation: animation?.name ?? null };
    },
    view: (id) => viewOf(id)?.view,
    viewText(id) {
      const view = viewOf(id)?.view;
      return view ? wordsOf([{ text: view.kind === "panel" ? view.title : "" }, ...view.items], "\n") : "";
    },

    async teleport(feet) {
      rig.session.input({ kind: "place", peer: seat?.peer ?? -1, position: checkVector(feet, "feet") });
      // One tick finds her touches, and the next tells the mods.
      await rig.step(2);
    },
    walkTo: (feet) => walkTo(rig, peer, checkVector(feet, "feet")),
    async jump() {
      peer.walk(0, 0, true);
      await rig.step(1);
    },
    async use(point) {
      await rig.step(Math.max(0, pressedAt + TICKS_BETWEEN_PRESSES - 1 - rig.session.tick));
      peer.lookAt(checkVector(point, "the point"));
      peer.send({ type: "use", ...peer.aim });
      await rig.step(1);
      pressedAt = rig.session.tick;
    },
    async act(id, { at, pressed } = {}) {
      const action = peer.findAction(id);
      if (at) peer.lookAt(checkVector(at, "at"));
      for (const edge of pressed === undefined ? [true, false] : [pressed]) {
        peer.send({ type: "action", action, pressed: edge, ...peer.aim });
        await rig.step(1);
      }
    },
    async chat(text) {
      peer.send({ type: "chat", text });
      await rig.step(1);
    },
    async click(id, button) {
      const shown = viewOf(id);
      if (!shown) throw new Error(`${name} is not being shown a HUD or a panel called ${describe(id)}.`);
      if (button !== null && !hasButton(shown.view.items, button))
        throw new Error(`${describe(id)} has no enabled button ${describe(button)}.`);
      peer.send({ type: "ui", mod: shown.mod, view: id, button: button ?? "" });
      await rig.step(1);
    },
    async leave() {
      if (!rig.peers.delete(peer)) return;
      await peer.leave();
      while (seat && rig.session.seats.has(seat.peer)) await new Promise(setImmediate);
      await rig.step(1);
    },
  };
}

function wordsOf(items: readonly UiItem[], between: string): string {
  const words = items.map((item) => {
    if ("row" in item) return wordsOf(item.row, " ");
    if ("column" in item) return wordsOf(item.column, "\n");
    return "text" in item ? item.text : "label" in item ? item.label : "";
  });
  return words.filter(Boolean).join(between);
}

async function walkTo(rig: Rig, peer: NodePeer, [x, , z]: Vec3): Promise<void> {
  let nearest = Infinity;
  for (let stuck = 0; stuck < STUCK_TICKS; ) {
    const way = vec.sub([x, peer.position[1], z], peer.position);
    const distance = vec.length(way);
    const stride = CHARACTER.walkSpeed * (peer.mirror.own?.speed ?? 1) * TICK_SECONDS;
    if (distance < ARRIVED || stride === 0) break;
    const [alongX, , alongZ] = vec.scale(way, 1 / Math.max(stride, distance));
    if (distance > stride) peer.aim = { yaw: Math.atan2(alongX, alongZ), pitch: 0 };
    peer.walk(alongX, alongZ);
    await rig.step(1);
    stuck = distance < nearest - 0.002 ? 0 : stuck + 1;
    nearest = Math.min(nearest, distance);
  }
  peer.walk(0, 0);
  await rig.step(1);
}
