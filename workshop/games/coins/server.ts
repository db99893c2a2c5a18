import { mods, Player, type PlayerEvent, type SignalEvent, settings, storage } from "modyard/sdk";
import * as z from "zod/mini";
import type { Verdict } from "./api.d.ts";

const Transfer = z.object({
  player: z.string().check(z.regex(/^\w{1,64}$/)),
  amount: z.int().check(z.minimum(1), z.maximum(1_000_000)),
});

export function on_join({ player }: PlayerEvent): void {
  showPurse(player);
  publishBalances();
}

export function on_leave(): void {
  publishBalances();
}

export function on_signal({ from, name, data, isRequest, reply }: SignalEvent): void {
  // A plain signal goes to every mod, and another's "pay" may mean something else.
  if (isRequest && (name === "charge" || name === "pay")) reply(transfer(from, name, data));
}

/** Every check comes before the one write, so a refusal has moved nothing. */
function transfer(from: string, kind: "charge" | "pay", data: unknown): Verdict {
  // The host sets `from`. If every mod were trusted, any of them could empty a purse or mint coins.
  if (from !== mods.gamemode && !settings.merchants.split(/[\s,]+/).includes(from)) return "forbidden";
  const { data: order } = Transfer.safeParse(data);
  if (!order) return "malformed";
  const player = Player.byId(order.player);
  if (kind === "charge" && !player) return "absent-player";
  const balance = balanceOf(order.player) + (kind === "pay" ? order.amount : -order.amount);
  if (balance < 0) return "too-poor";

  storage.set(`balance/${order.player}`, balance);
  publishBalances();
  if (player) showPurse(player);
  player?.playSound("sounds/coin.wav", { volume: 0.3 });
  return "done";
}

function balanceOf(id: string): number {
  return storage.get<number>(`balance/${id}`) ?? settings.welcome;
}

function publishBalances(): void {
  mods.publish(Object.fromEntries(Player.all().map(({ id }) => [id, balanceOf(id)])));
}

function showPurse(player: Player): void {
  const items = [{ text: `${balanceOf(player.id)} coins`, size: "large", color: "#ffcf33" }] as const;
  player.showHud("purse", { anchor: "top-left", items });
}
