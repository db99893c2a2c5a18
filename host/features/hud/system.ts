import { checkDeclaredFile, checkName } from "../../../sdk/checks.ts";
import { checkValues, type Field, type FormValues, idOf } from "../../../sdk/forms.ts";
import { MAX_UI_VIEWS_PER_PLAYER } from "../../../sdk/rules.ts";
import { checkUiView, fieldsOf, hasButton, type UiView } from "../../../sdk/ui.ts";
import { oneLine } from "../../formats/plain-text.ts";
import { attempt } from "../../runtime/attempt.ts";
import { presentPlayer } from "../../sandbox/commands/player-commands.ts";
import { HOST } from "../../world/entity-table.ts";
import type { System, SystemContext } from "../system.ts";

const FORM_CHANGED = "That was not sent: the panel has just changed. Check it, and try again.";

/** HUDs and panels. The engine sends, saves and clears whatever a mod shows. */
export function hudSystem({ host }: SystemContext): System {
  const { notifier } = host.context;
  return {
    commands: {
      ui(commit, number, viewId, kind, unchecked) {
        const { mod } = commit;
        const player = presentPlayer(commit, number);
        if (!player) return;
        const id = checkName(viewId, "a view's id");
        const checkImage = (path: unknown): string => checkDeclaredFile(path, "images", mod.definition.images);
        const view = kind === null ? undefined : checkUiView(kind, unchecked, checkImage);
        const shown = player.ui.get(mod.index) ?? new Map<string, UiView>();
        if (JSON.stringify(shown.get(id)) === JSON.stringify(view)) return;
        if (!shown.has(id) && shown.size >= MAX_UI_VIEWS_PER_PLAYER) {
          throw new RangeError(
            `a mod can show a player ${MAX_UI_VIEWS_PER_PLAYER} HUDs and panels at once; hide() some, or reuse their ids`,
          );
        }
        player.ui.set(mod.index, shown);
        if (view) shown.set(id, view);
        else shown.delete(id);
        notifier.uiChanged(player, mod.index, id);
      },
    },

    // Only a button that is really on the player's screen counts. An empty name closes a panel.
    peerMessage(player, message) {
      if (message.type !== "ui") return;
      const { view: id, button } = message;
      const mod = host.named(message.mod);
      const view = mod && player.ui.get(mod.index)?.get(id);
      if (!mod || !view || !(button === "" ? view.kind === "panel" : hasButton(view.items, button))) return;
      if (button === "") {
        player.ui.get(mod.index)?.delete(id);
        notifier.uiChanged(player, mod.index, id);
        mod.receive(["ui", player.number, id, null], HOST);
        return;
      }
      const fields = fieldsOf(view.items);
      const values = attempt(() => acceptValues(fields, message.values ?? {}));
      if (!values) notifier.notify(player, { type: "say", mod: "", text: FORM_CHANGED });
      else if (fields.length === 0) mod.receive(["ui", player.number, id, button], HOST);
      else mod.receive(["ui", player.number, id, button, values], HOST);
    },
  };
}

/** Throws if the fields do not allow these values. Typed text is cleaned as chat is. */
function acceptValues(fields: readonly Field[], sent: FormValues): FormValues {
  const typed = new Set(fields.filter((field) => "input" in field && !field.disabled).map(idOf));
  const values = Object.entries(checkValues(fields, sent));
  return Object.fromEntries(values.map(([id, value]) => [id, typed.has(id) ? oneLine(String(value)) : value]));
}
