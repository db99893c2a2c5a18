import { appendBounded, byId, element } from "../../page/dom.ts";
import type { HostCommand } from "../../wire/handshake.ts";
import type { WorldInfo } from "../../wire/packet.ts";
import { MAX_CHAT_LENGTH } from "../../wire/peer-messages.ts";

const MAX_LINES = 100;
const MAX_COMMANDS_LISTED = 12;
/** The host takes this many lines at once. */
const MAX_WAITING = 10;

/** What players and mods say, and the line to type in. */
export class Chat {
  commands: WorldInfo["commands"] = [];
  /** An admin's. A mod's command with the same name then takes two slashes. */
  hostCommands: readonly HostCommand[] = [];
  readonly #chat = byId("chat");
  readonly #log = byId("chat-log");
  readonly #help = byId("chat-help");
  readonly #input = byId<HTMLInputElement>("chat-input");
  readonly #send: (text: string) => void;
  /** The lines that wait for a connection; null while there is one. */
  #waiting: string[] | null = null;
  /** The lines that were sent since the host was last heard. */
  #unconfirmed: string[] = [];

  constructor(send: (text: string) => void) {
    this.#send = send;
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
      if (event.key === "Enter" && this.#whyNotSendable()) return;
      if (event.key === "Enter" && text) this.#submit(text);
      if (event.key === "Enter" || event.key === "Escape") {
        input.value = "";
        this.#close();
      }
    });
  }

  open(start: string): void {
    // The chat is not laid out while the join dialog covers the game.
    if (this.#chat.offsetParent === null) return;
    this.#chat.classList.add("open");
    this.#input.value ||= start;
    this.#input.focus();
    this.#showHelp();
  }

  /** Closes the chat, and returns whether it was open. */
  escape(): boolean {
    const wasOpen = this.#chat.classList.contains("open");
    this.#close();
    return wasOpen;
  }

  /** Call with each packet. */
  heardHost(): void {
    if (this.#unconfirmed.length > 0) this.#unconfirmed = [];
  }

  set connected(connected: boolean) {
    // To send these again could say them twice, or run a command twice.
    for (const text of this.#unconfirmed.splice(0)) this.add("unsent", "May not have arrived:", text);
    const waiting = this.#waiting ?? [];
    this.#waiting = connected ? null : waiting;
    if (!connected) return;
    for (const line of this.#log.querySelectorAll(".waiting")) line.remove();
    for (const text of waiting) this.#submit(text);
  }

  /** `color` is that of the speaker's name. */
  add(kind: "player" | "mod" | "unsent" | "unsent waiting", speaker: string, text: string, color = ""): void {
    const name = element("bdi", "speaker", speaker);
    name.style.color = color;
    appendBounded(this.#log, element("p", kind, name, " ", element("bdi", "", text)), MAX_LINES);
  }

  #submit(text: string): void {
    (this.#waiting ?? this.#unconfirmed).push(text);
    if (this.#waiting) this.add("unsent waiting", "To be sent once you are back:", text);
    else this.#send(text);
  }

  /** Why what is typed cannot be sent, if it cannot. */
  #whyNotSendable(): string | undefined {
    const excess = this.#input.value.trim().length - MAX_CHAT_LENGTH;
    if (excess > 0) return `Too long by ${excess}: a line can have ${MAX_CHAT_LENGTH} characters.`;
    return this.#waiting?.length === MAX_WAITING ? "No more lines can wait for the connection." : undefined;
  }

  #close(): void {
    this.#chat.classList.remove("open");
    this.#input.blur();
    this.#help.replaceChildren();
  }

  #matches(): readonly HostCommand[] {
    const [typed = ""] = this.#input.value.toLowerCase().split(" ");
    const isShadowed = (name: string): boolean => this.hostCommands.some((command) => command.name === name);
    const ofMods = this.commands.map(({ name, help }) => ({ name: isShadowed(name) ? `/${name}` : name, help }));
    return typed ? [...ofMods, ...this.hostCommands].filter(({ name }) => `/${name}`.startsWith(typed)) : [];
  }

  #showHelp(): void {
    const matches = this.#matches();
    const lines = matches
      .slice(0, MAX_COMMANDS_LISTED)
      .map(({ name, help }) => element("p", "", element("b", "", `/${name}`), " ", help));
    const notes = [this.#whyNotSendable()];
    if (matches.length > lines.length)
      notes.push(`And ${matches.length - lines.length} more. Type on to narrow them down.`);
    if (matches.length === 0 && this.#input.value.startsWith("/"))
      notes.push(
        this.commands.length + this.hostCommands.length === 0
          ? "No mod here has commands."
          : "No command begins like that.",
      );
    this.#help.replaceChildren(...lines, ...notes.flatMap((note) => (note ? element("p", "", note) : [])));
  }
}
