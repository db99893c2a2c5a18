import type { WorldInfo } from "../../wire/packet.ts";
import { MAX_CHAT_LENGTH } from "../../wire/peer-messages.ts";
import { appendBounded, byId, element } from "./dom.ts";

const MAX_LINES = 100;

/** What players and mods say, and the line to type in. */
export class Chat {
  commands: WorldInfo["commands"] = [];
  readonly #chat = byId("chat");
  readonly #log = byId("chat-log");
  readonly #help = byId("chat-help");
  readonly #input = byId<HTMLInputElement>("chat-input");

  constructor(send: (text: string) => void) {
    const input = this.#input;
    input.addEventListener("input", () => this.#showHelp());
    input.addEventListener("blur", () => this.#close());
    this.#log.addEventListener("mousedown", (event) => event.preventDefault());
    input.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.isComposing || (event.repeat && event.key === "Enter")) return;
      const text = input.value.trim();
      if (event.key === "Tab") {
        event.preventDefault();
        const [match] = this.#matches();
        if (match && !text.includes(" ")) input.value = `/${match.name} `;
        this.#showHelp();
      }
      if (event.key === "Enter" && text.length > MAX_CHAT_LENGTH) return;
      if (event.key === "Enter" && text) send(text);
      if (event.key === "Enter" || event.key === "Escape") {
        input.value = "";
        this.#close();
      }
    });
  }

  open(start: string): void {
    this.#chat.classList.add("open");
    this.#input.value ||= start;
    this.#input.focus();
    this.#showHelp();
  }

  /** `color` is that of the speaker's name. */
  add(kind: "player" | "mod", speaker: string, text: string, color = ""): void {
    const name = element("bdi", "speaker", speaker);
    name.style.color = color;
    appendBounded(this.#log, element("p", kind, name, " ", element("bdi", "", text)), MAX_LINES);
  }

  #close(): void {
    this.#chat.classList.remove("open");
    this.#input.blur();
    this.#help.replaceChildren();
  }

  #matches(): WorldInfo["commands"] {
    const [typed = ""] = this.#input.value.toLowerCase().split(" ");
    return typed ? this.commands.filter(({ name }) => `/${name}`.startsWith(typed)) : [];
  }

  #showHelp(): void {
    const lines = this.#matches().map(({ name, help }) => element("p", "", element("b", "", `/${name}`), " ", help));
    const excess = this.#input.value.trim().length - MAX_CHAT_LENGTH;
    if (excess > 0)
      lines.unshift(element("p", "", `Too long by ${excess}: a line can have ${MAX_CHAT_LENGTH} characters.`));
    this.#help.replaceChildren(...lines.slice(0, 12));
  }
}
