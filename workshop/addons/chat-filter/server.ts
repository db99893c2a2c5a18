import { type AfterEvent, type BeforeEvent, Player, settings } from "modyard/sdk";

const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const MASK = "█";

export function on_before({ data }: BeforeEvent) {
  const banned = new Set(settings.words.toLowerCase().match(WORD));
  data.text = data.text.replace(WORD, (word) => (banned.has(word.toLowerCase()) ? MASK.repeat(word.length) : word));
}

export function on_after({ allowed, data, changes }: AfterEvent) {
  const player = Player.byId(data.player);
  if (!player || !allowed || !changes.text) return;
  const count = (player.get("offences")?.count ?? 0) + 1;
  if (count < settings.offences) {
    player.set("offences", { count });
    player.say(`Mind your language. You are kicked at ${settings.offences} offences, and have ${count}.`);
  } else {
    player.remove("offences");
    player.kick("Repeated bad language");
  }
}
