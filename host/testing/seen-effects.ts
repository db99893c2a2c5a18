import { environmentAt, stateOf } from "../../sdk/environment-settings.ts";
import type { MirroredEntity } from "../peer/read-fields.ts";
import type { Notice } from "../wire/packet.ts";
import type { Harness } from "./harness.ts";
import type { SeenEntity, TestPlayer } from "./test-player.ts";

/** What a test player's peer has been told of the environment, lights, particles and looping sounds. */
export class SeenEffects {
  readonly bursts: TestPlayer["bursts"] = [];
  readonly #harness: Harness;
  #environment = stateOf([]);

  constructor(harness: Harness) {
    this.#harness = harness;
  }

  get environment(): TestPlayer["environment"] {
    return environmentAt(this.#environment, this.#harness.session.tick);
  }

  reset(): void {
    this.#environment = stateOf([]);
  }

  notice(notice: Notice): void {
    if (notice.type === "environment") this.#environment = notice;
    if (notice.type !== "burst") return;
    const { type, mod, ...burst } = notice;
    this.bursts.push(burst);
  }

  of({ archetype, light, particles, sound }: MirroredEntity): Pick<SeenEntity, "light" | "particles" | "sound"> {
    const { archetypes } = this.#harness.session.loaded.content;
    const shining = (light ?? archetypes.find(({ name }) => name === archetype)?.light)?.value;
    return {
      ...(shining && { light: shining }),
      ...(particles && { particles: particles.value }),
      ...(sound && { sound: sound.value.name }),
    };
  }
}
