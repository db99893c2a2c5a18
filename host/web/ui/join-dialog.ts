import { byId, element, setText } from "../../page/dom.ts";
import { freeMouse } from "../../page/pointer-lock.ts";
import type { Progress } from "../../peer/download.ts";
import type { JoinRefused } from "../../peer/join-refused.ts";

interface Credentials {
  readonly name: string;
  readonly password: string;
}

/** The dialog in front of the game: it asks for a name, shows the download, and says why a join was refused. */
export class JoinDialog {
  readonly #dialog = byId("dialog");
  readonly #form = byId<HTMLFormElement>("join");
  readonly #name = byId<HTMLInputElement>("name");
  readonly #password = byId<HTMLInputElement>("password");
  readonly #status = byId("status");
  readonly #progress = byId<HTMLProgressElement>("progress");
  #wasOpened = false;

  setTitle(session: string): void {
    setText(byId("session"), session);
    document.title = `${session} · Modyard`;
  }

  setPassword(password: string): void {
    this.#password.value = password;
  }

  needPassword(): void {
    byId("password-field").hidden = false;
    this.#password.required = true;
  }

  ask(name: string): Promise<Credentials> {
    this.#dialog.hidden = this.#form.hidden = false;
    this.setStatus(null);
    this.#name.value = name;
    // A player who is kicked may still be typing, and those keys must not submit a name.
    if (this.#wasOpened) byId("refusal").focus();
    else (name && this.#password.required ? this.#password : this.#name).select();
    this.#wasOpened = false;
    return new Promise((resolve) => {
      this.#form.onsubmit = (event) => {
        event.preventDefault();
        this.#form.hidden = byId("refusal").hidden = true;
        resolve({ name: this.#name.value.trim() || "Guest", password: this.#password.value });
      };
    });
  }

  refuse({ reason, details }: Pick<JoinRefused, "reason" | "details">): void {
    const refusal = byId("refusal");
    const lines = details.map((detail) => element("li", "", detail));
    refusal.replaceChildren(element("strong", "", reason), element("ul", "", ...lines));
    this.#dialog.hidden = refusal.hidden = false;
    freeMouse();
  }

  /** The status also shows over the game, once the dialog has closed. */
  setStatus(text: string | null, share: number | null = null): void {
    this.#status.hidden = text === null;
    setText(byId("status-text"), text ?? "");
    if (share === null) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
  }

  showProgress({ done, total }: Progress): void {
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
    if (done < total) this.setStatus(`Downloading mods: ${megabytes(done)} of ${megabytes(total)} MB`, done / total);
    else this.setStatus("Preparing models…", 1);
  }

  open(): void {
    this.#wasOpened = true;
    this.#dialog.hidden = true;
    this.setStatus(null);
  }
}
