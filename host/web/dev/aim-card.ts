import { element } from "../../page/dom.ts";
import type { Sight } from "../../wire/dev.ts";

/** Describes the entity under the crosshair. */
export class AimCard {
  readonly element = Object.assign(element("dl", "card dev-aim"), { hidden: true });
  #shown = "";

  show(sight: Sight | null): void {
    const aimed = sight?.aimed;
    const facts = Object.entries({
      archetype: aimed?.archetype,
      part: aimed?.part,
      id: aimed?.id,
      spawner: aimed && (aimed.spawner ?? "the host"),
      uid: aimed && `${aimed.uid}, ${aimed.distance.toFixed(1)} m away`,
      ...Object.fromEntries(aimed?.details ?? []),
      "not drawn": sight?.omitted && `${sight.omitted} colliders further off`,
    }).filter(([, value]) => value);
    if (String(facts) === this.#shown) return;
    this.#shown = String(facts);
    this.element.hidden = facts.length === 0;
    this.element.replaceChildren(
      ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", String(value))]),
    );
  }
}
