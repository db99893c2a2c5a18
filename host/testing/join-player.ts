import { TICK_SECONDS } from "../../sdk/abi.ts";
import { checkBoolean, checkInteger, checkKeys, checkNumber, checkVector } from "../../sdk/checks.ts";
import type { UiItem } from "../../sdk/ui.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { findById } from "../node-peer/find-by-id.ts";
import { NodePeer } from "../node-peer/node-peer.ts";
import { CHARACTER } from "../physics/character-size.ts";
import { type Notice, TICKS_BETWEEN_PRESSES } from "../wire/packet.ts";
import { directionOfInput } from "../wire/peer-messages.ts";
import type { Harness } from "./harness.ts";
import { SeenEffects } from "./seen-effects.ts";
import type { JoinOptions, TestPlayer } from "./test-player.ts";

/** In metres. */
const ARRIVED = 0.005;
/** The player counts as blocked after this many ticks without progress. */
const STUCK_TICKS = 15;

export async function joinPlayer(harness: Harness, name: string, options: JoinOptions): Promise<TestPlayer> {
  checkKeys(options, "the options", ["workshop", "token"]);
  const heard = { warnings: [] as string[], messages: [] as string[], sounds: [] as string[] };
  const effects = new SeenEffects(harness);
  const onNotice = (notice: Notice): void => {
    effects.notice(notice);
    if (notice.type === "warning") heard.warnings.push(notice.text);
    else if (notice.type === "say") heard.messages.push(notice.text);
    else if (notice.type === "chat") heard.messages.push(`${notice.name}: ${notice.text}`);
    else if (notice.type === "sound") heard.sounds.push(notice.path);
  };
  const onReset = (): void => effects.reset();
  const sameNamed = [...harness.session.seats.values()].filter((seat) => seat.name === name).length;
  const token = options.token ?? `the test player ${name}${sameNamed || ""}`;
  const password = harness.session.loaded.config.network.password ?? undefined;
  const peer = await NodePeer.join(harness.url, {
    name,
    token,
    password,
    workshop: options.workshop,
    onNotice,
    onReset,
  });
  const seat = [...harness.session.seats.values()].find(({ id }) => id === peer.playerId);
  harness.peers.add(peer);
  await harness.step(1);
  if (peer.endedBy) throw peer.endedBy;
  let pressedAt = -Infinity;

  return {
    id: peer.playerId,
    name,
    ...heard,
    get position() {
      return peer.position;
    },
    get yaw() {
      return peer.aim.yaw;
    },
    get seat() {
      const seat = peer.mirror.own?.seat;
      return seat ? (harness.ids.get(seat.uid)?.id ?? "") : null;
    },
    get camera() {
      const { camera } = peer.mirror;
      if (camera.mode !== "follow") return camera;
      const { target } = camera;
      return { ...camera, target: typeof target === "string" ? target : (harness.ids.get(target)?.id ?? "") };
    },
    get frozen() {
      return peer.mirror.own?.frozen ?? false;
    },
    get animation() {
      return peer.mirror.players.get(peer.playerId)?.animation?.name ?? null;
    },
    get grounded() {
      return peer.mirror.own?.grounded ?? false;
    },
    get refusal() {
      return peer.endedBy?.message ?? null;
    },
    bursts: effects.bursts,
    get environment() {
      return effects.environment;
    },
    get bytesReceived() {
      return peer.bytesReceived;
    },
    get levels() {
      return [...peer.levels.loaded.keys()].sort();
    },
    entities: () =>
      peer
        .entities()
        .map(({ uid, archetype, position }) => ({ archetype, id: harness.ids.get(uid)?.id ?? "", position })),
    entity(typed) {
      const named = peer.entities().map((entity) => ({ mod: "", id: "", ...harness.ids.get(entity.uid), entity }));
      const found = findById(typed, named, "an entity");
      if (!found) return undefined;
      const { id, entity } = found;
      const { archetype, position, rotation, scale, visible, color, label } = entity;
      const wearer = [...peer.mirror.players.values()].find((player) => player.entity === entity.uid);
      const animation = wearer?.animation ?? entity.animation;
      const look = { visible, color, label, animation: animation?.name ?? null, ...effects.of(entity) };
      return { archetype, id, position, rotation, scale, ...look };
    },
    view: (id) => peer.findView(id)?.view,
    viewText(id) {
      const view = peer.findView(id)?.view;
      return view ? wordsOf([{ text: view.kind === "panel" ? view.title : "" }, ...view.items], "\n") : "";
    },

    async teleport(feet) {
      harness.session.input({ kind: "place", peer: seat?.peer ?? -1, position: checkVector(feet, "feet") });
      // One tick finds the player's contacts, and the next reports them to the mods.
      await harness.step(2);
    },
    walkTo: (feet) => walkTo(harness, peer, checkVector(feet, "feet")),
    async jump() {
      peer.walk(0, 0, true);
      await harness.step(1);
    },
    async hold(controls, ticks) {
      const {
        forward = 0,
        right = 0,
        jump = false,
      } = checkKeys(controls, "the controls", ["forward", "right", "jump"]);
      const axes = [checkNumber(forward, "forward", -1, 1), checkNumber(right, "right", -1, 1)] as const;
      const jumps = checkBoolean(jump, "jump");
      for (let left = checkInteger(ticks, "ticks", 1, Number.MAX_SAFE_INTEGER); left > 0; left--) {
        const { x, z } = directionOfInput(...axes, peer.aim.yaw);
        peer.walk(x, z, jumps);
        await harness.step(1);
      }
      peer.isLettingGo = true;
    },
    async use(point) {
      await harness.step(Math.max(0, pressedAt + TICKS_BETWEEN_PRESSES - 1 - harness.session.tick));
      peer.lookAt(checkVector(point, "the point"));
      peer.send({ type: "use", ...peer.aim });
      await harness.step(1);
      pressedAt = harness.session.tick;
    },
    async act(id, options = {}) {
      for (const message of peer.actionMessages(id, options)) {
        peer.send(message);
        await harness.step(1);
      }
    },
    async chat(text) {
      peer.send({ type: "chat", text });
      await harness.step(1);
    },
    async click(id, button, values) {
      peer.click(id, button, values);
      await harness.step(1);
    },
    async leave() {
      if (!harness.peers.delete(peer)) return;
      await peer.leave();
      while (seat && harness.session.seats.has(seat.peer)) await new Promise(setImmediate);
      await harness.step(1);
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

async function walkTo(harness: Harness, peer: NodePeer, [x, , z]: Vec3): Promise<void> {
  let nearest = Infinity;
  for (let stuck = 0; stuck < STUCK_TICKS; ) {
    const way = vec.sub([x, peer.position[1], z], peer.position);
    const distance = vec.length(way);
    const stepLength = CHARACTER.walkSpeed * (peer.mirror.own?.speed ?? 1) * TICK_SECONDS;
    if (distance < ARRIVED || stepLength === 0) break;
    const [alongX, , alongZ] = vec.scale(way, 1 / Math.max(stepLength, distance));
    if (distance > stepLength) peer.aim = { yaw: Math.atan2(alongX, alongZ), pitch: 0 };
    peer.walk(alongX, alongZ);
    await harness.step(1);
    stuck = distance < nearest - 0.002 ? 0 : stuck + 1;
    nearest = Math.min(nearest, distance);
  }
  peer.walk(0, 0);
  await harness.step(1);
}
