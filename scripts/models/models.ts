import { balloon } from "./balloon.ts";
import { body } from "./body.ts";
import { button } from "./button.ts";
import { door } from "./door.ts";
import { chest, portcullis } from "./dungeon/furniture.ts";
import { project } from "./dungeon/project.ts";
import { tileset } from "./dungeon/tileset.ts";
import { ball, stadium } from "./football.ts";
import { duck, rabbit, sheep } from "./meadow.ts";
import { beacon, crown, gate, island, kart, platform, spring } from "./race.ts";
import { sign } from "./sign.ts";
import { fire, grave, stall, torch, zombie } from "./survival.ts";
import { archer, bell, cannon, castle, cave, plot, slime, tree } from "./towers.ts";

/** The bundled models, by their paths from the project's root. */
export const MODELS = {
  "workshop/games/ball/models/ball.glb": ball,
  "workshop/games/dungeon/models/chest.glb": chest,
  "workshop/games/dungeon/models/portcullis.glb": portcullis,
  "workshop/games/football/models/stadium.glb": stadium,
  "workshop/games/race/models/beacon.glb": beacon,
  "workshop/games/race/models/crown.glb": crown,
  "workshop/games/race/models/gate.glb": gate,
  "workshop/games/race/models/island.glb": island,
  "workshop/games/race/models/kart.glb": kart,
  "workshop/games/race/models/platform.glb": platform,
  "workshop/games/race/models/spring.glb": spring,
  "workshop/games/survival/models/fire.glb": fire,
  "workshop/games/survival/models/grave.glb": grave,
  "workshop/games/survival/models/sign.glb": sign,
  "workshop/games/survival/models/stall.glb": stall,
  "workshop/games/survival/models/torch.glb": torch,
  "workshop/games/survival/models/tree.glb": tree,
  "workshop/games/survival/models/zombie.glb": zombie,
  "workshop/games/towers/models/archer.glb": archer,
  "workshop/games/towers/models/bell.glb": bell,
  "workshop/games/towers/models/cannon.glb": cannon,
  "workshop/games/towers/models/castle.glb": castle,
  "workshop/games/towers/models/cave.glb": cave,
  "workshop/games/towers/models/plot.glb": plot,
  "workshop/games/towers/models/slime.glb": slime,
  "workshop/games/towers/models/tree.glb": tree,
  "workshop/modyard/freeroam/body.glb": body,
  "workshop/tutorial/balloons/balloon.glb": balloon,
  "workshop/tutorial/doors/button.glb": button,
  "workshop/tutorial/doors/door.glb": door,
  "workshop/tutorial/meadow/models/duck.glb": duck,
  "workshop/tutorial/meadow/models/rabbit.glb": rabbit,
  "workshop/tutorial/meadow/models/sheep.glb": sheep,
};

/** The bundled levels and their tiles, likewise. */
export const LEVELS = {
  "workshop/games/dungeon/levels/dungeon.ldtk": project,
  "workshop/games/dungeon/levels/tiles.png": tileset,
};
