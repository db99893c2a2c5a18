import { checkOneOf, checkText } from "../../../sdk/checks.ts";
import { GRANT_NAMES, MAX_SAY_LENGTH } from "../../../sdk/rules.ts";
import { isGranted } from "../../content/config.ts";
import { presentPlayer } from "../../sandbox/commands/player-commands.ts";
import type { System } from "../system.ts";

export const GRANTS_SYSTEM: System = {
  queries: {
    may: (mod, name) => isGranted(mod, mod.id, checkOneOf(name, "a grant", GRANT_NAMES)),
  },
  commands: {
    kick(commit, number, unchecked) {
      const { id, grants, host } = commit.mod;
      if (!isGranted({ grants }, id, "moderate")) throw new Error('it lacks the grant "moderate"');
      const reason = checkText(unchecked, "the reason", MAX_SAY_LENGTH);
      const player = presentPlayer(commit, number);
      if (player)
        host.context.notifier.disconnect(player, `${id} removed you from the session${reason ? `: ${reason}` : "."}`);
    },
  },
};
