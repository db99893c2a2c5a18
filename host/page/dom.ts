/** Creates an element. Strings become text, never markup, and the page creates elements in no other way. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** One of index.html's own elements. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}. Reload it.`);
  return found as T;
}

/** Sets the text only if it differs, which saves a layout. */
export function setText(target: Node, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Adds a line at the end, and drops the oldest past `most`. */
export function appendBounded(list: HTMLElement, line: HTMLElement, most: number): void {
  list.append(line);
  while (list.childElementCount > most) list.firstElementChild?.remove();
}

/** Whether the player has asked for reduced motion, in the menu or in their system. */
export function isMotionReduced(): boolean {
  return document.documentElement.classList.contains("reduced-motion");
}
