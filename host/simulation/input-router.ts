import { type EventFields, TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { ZERO } from "../../sdk/vectors.ts";
import { didYouMean } from "../formats/nearest.ts";
import { oneLine } from "../formats/plain-text.ts";
import { ownerIdOf } from "../physics/owner-id.ts";
import { refOf } from "../sandbox/answer-query.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import { type TickRate, tickRate } from "../sandbox/rate.ts";
import { TICKS_BETWEEN_PRESSES } from "../wire/packet.ts";
import { MAX_CHAT_LENGTH, type PeerMessage } from "../wire/peer-messages.ts";
import { HOST } from "../world/entity-table.ts";
import type { WorldPlayer } from "../world/player.ts";
import { findAim, findPressTarget } from "../world/presses.ts";
import type { System } from "./systems.ts";

type Message<Type> = Extract<PeerMessage, { type: Type }>;

/** Turns peers' messages into moves, and into events for mods. `features` stands for all systems together. */
export function inputRouter(host: ModHost, features: Required<Pick<System, "peerMessage" | "review">>) {
  const { world, registry, events } = host;
  const { content, notifier } = host.context;
  const actions = content.mods.flatMap(({ id: mod, actions }) => actions.map((action) => ({ mod, ...action })));
  const commands = content.mods.flatMap(({ id: mod, commands }) => commands.map((command) => ({ mod, ...command })));
  /** Rate limits, so that no player can make a mod overrun or fill other players' screens. */
  const ratesByPlayer = new WeakMap<WorldPlayer, { readonly events: TickRate; readonly chat: TickRate }>();

  function handle(player: WorldPlayer, message: PeerMessage): void {
    if (message.type === "move") player.queue(message);
    else if (message.type === "use") use(player, message);
    else if (message.type === "action") act(player, message);
    else if (!isWithinRate(player, "events")) return;
    else if (message.type === "chat") chat(player, message);
    else features.peerMessage(player, message);
  }

  function use(player: WorldPlayer, aim: Message<"use">): void {
    if (world.tick - player.lastPressTick < TICKS_BETWEEN_PRESSES) return;
    player.lastPressTick = world.tick;
    player.look(aim);
    // This press takes the player off their seat, so no mod may deny it.
    if (player.seat) {
      features.peerMessage(player, aim);
      return;
    }
    const target = findPressTarget(world, player);
    if (!target) return;
    const { slot, node, point, distance } = target;
    const entity = world.table.uid(slot);
    const concerns = events.modsConcernedBy(slot).map(({ id }) => id);
    if (!propose(player, "interact", { entity }, concerns)) return;
    const part = registry.partAt(slot, node);
    events.sendToOwnerAndDeclarer(slot, ["interact", player.number, entity, part, point, distance]);
  }

  function act(player: WorldPlayer, message: Message<"action">): void {
    const action = actions[message.action];
    const mod = action && host.named(action.mod);
    if (!action || !mod) return;
    const isDown = mod.inbox.isOpen(["action", player.number, action.id, true, ZERO, null]);
    if (message.pressed === isDown || (message.pressed && !isWithinRate(player, "events"))) return;
    player.look(message);
    if (message.pressed && !propose(player, "action", { mod: mod.id, action: action.id }, [mod.id])) return;
    const { point, owner } = findAim(world, player);
    const target = owner && refOf(mod.world, ownerIdOf(owner));
    mod.receive(["action", player.number, action.id, message.pressed, point, target], HOST);
  }

  function chat(player: WorldPlayer, message: Message<"chat">): void {
    const answer = (text: string): void => notifier.notify(player, { type: "say", mod: "", text });
    const text = oneLine(message.text);
    const [, name, rest = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    if (message.text.length > MAX_CHAT_LENGTH)
      answer(`That was not sent: a line can have ${MAX_CHAT_LENGTH} characters.`);
    else if (name !== undefined) {
      const running = commands.filter(({ mod }) => host.named(mod)?.running);
      const command = running.find((each) => each.name === name.toLowerCase());
      const names = running.map((each) => `/${each.name}`);
      const listing = names.length > 0 ? `there are ${names.join(", ")}` : "no mod here has any";
      const args = rest.split(/\s+/).filter(Boolean);
      if (!command) answer(`There is no command /${name}; ${didYouMean(`/${name}`, names, listing)}`);
      else if (propose(player, "command", { mod: command.mod, command: command.id, args }))
        host.named(command.mod)?.receive(["chat", player.number, rest, command.id], HOST);
    } else if (text !== "" && isWithinRate(player, "chat")) broadcast(player, text);
    else if (text !== "") answer("That was not sent: you are writing too fast.");
  }

  function broadcast(player: WorldPlayer, written: string): void {
    const text = oneLine(String(propose(player, "chat", { text: written })?.text ?? "")).slice(0, MAX_CHAT_LENGTH);
    if (text === "") return;
    for (const other of world.players.present)
      notifier.notify(other, { type: "chat", id: player.id, name: player.name, text });
    for (const mod of host.mods) mod.receive(["chat", player.number, text, null], HOST);
  }

  /** Returns the event's data as hooks left it. If one denies it, the player is told why, and this returns null. */
  function propose(
    player: WorldPlayer,
    name: string,
    fields: EventFields,
    concerns: string[] = [],
  ): EventFields | null {
    const { data, denial } = features.review({ name, data: { player: player.id, ...fields }, concerns });
    if (!denial) return data;
    const [mod, reason] = denial;
    if (reason !== "") host.named(mod)?.notify(player, { type: "say", mod, text: reason });
    return null;
  }

  function isWithinRate(player: WorldPlayer, kind: "events" | "chat"): boolean {
    const rates = ratesByPlayer.get(player) ?? { events: tickRate(TICKS_PER_SECOND / 2, 60), chat: tickRate(2, 10) };
    ratesByPlayer.set(player, rates);
    return rates[kind](world.tick);
  }

  return { actions, commands, handle };
}
