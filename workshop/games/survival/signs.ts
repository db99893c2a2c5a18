import { Entity, type Player, storage, type UiEvent, type Vec3, vec } from "modyard/sdk";

const SIGN: Vec3 = [-4, 0, 6];
/** In metres. */
const REACH = 6;
const MAX_LENGTH = 60;
const BLANK = "Write on this sign";

/** The words are in `storage`, so that they outlast a game. */
export function buildSign(): void {
  const label = String(storage.get("sign") ?? BLANK);
  Entity.ensure("sign", "sign", { position: SIGN, yaw: 2.5 }).label = label;
}

export function showSign(player: Player): void {
  player.showPanel("sign", {
    title: "The camp's sign",
    items: [
      { input: "words", label: "Your message", placeholder: "Zombies keep out", maxLength: MAX_LENGTH },
      { checkbox: "signed", label: "Add my name", value: true },
      { button: "write", label: "Write" },
    ],
  });
}

export function writeSign({ player, values }: UiEvent): void {
  player.hide("sign");
  if (vec.distance(player.position, SIGN) > REACH) player.say("You are too far from the sign.");
  else if (values.words !== "") {
    storage.set("sign", values.signed ? `${values.words}\n– ${player.name}` : `${values.words}`);
    buildSign();
  }
}
