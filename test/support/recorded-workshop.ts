import { box, script } from "./session.ts";
import { mod } from "./workshop.ts";

/** The mods that test/fixtures/recording-format-1.rec was made with. They must stay as they are. */
export const RECORDED_MODS = mod(
  "test:yard",
  box("button", [1, 1, 1], "interact = true") +
    box("zone", [2, 3, 2], "contact = true", "solid = false") +
    '[[declares.action]]\nid = "wave"\nkey = "q"\n[[declares.command]]\nid = "add"',
  script(`
    export function init() {
      Entity.spawn("button", { position: [0, 1, 4] }).setId("button");
      Entity.spawn("zone", { position: [6, 1.5, 0] });
    }
    export function on_join({ player }) {
      console.log("join", player.name);
      player.showPanel("menu", { title: "Menu", items: [{ button: "ok", label: "OK" }] });
    }
    export function on_leave({ player }) { console.log("leave", player.name); }
    export function on_interact({ target }) { console.log("pressed", target); }
    export function on_contact({ edge }) { console.log(edge); }
    export function on_action({ action, pressed }) { console.log(action, pressed); }
    export function on_ui({ button }) { console.log("clicked", button); }
    export function on_chat({ text }) { console.log("total", (state.total = (state.total ?? 0) + Number(text))); }`),
);
