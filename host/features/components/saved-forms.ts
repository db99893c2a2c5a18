// An entity's components are among its fields, in the engine's records.
//
//   player-components  <player id>  the same form, for a player
import { components } from "../../checkpoints/saved-forms.ts";

export const COMPONENT_RECORDS = { "player-components": components };
