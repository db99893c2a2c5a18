import { join, resolve } from "node:path";
import type { Mod } from "../../content/content.ts";
import { chooseWorkshop, diagnoseMissingWorkshop } from "../../content/find-mods.ts";
import { FREEROAM } from "../../content/names.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { plainText } from "../../formats/plain-text.ts";
import { ContentError } from "../../load/content-error.ts";
import type { Loaded, LoadRequest } from "../../load/load.ts";
import { type LoadedVersion, WarmLoader } from "../../load/process/warm-loader.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";
import { applyReload, errorsOf, keepContentError, type ReloadOutcome } from "../apply-reload.ts";
import { type Hosting, serve } from "../hosting.ts";
import { openSession } from "../open-session.ts";
import { Profiler } from "../profiler.ts";
import type { ReloadOptions } from "../reload-world.ts";
import type { OpenSessionOptions } from "../session.ts";
import { DevPages } from "./dev-pages.ts";
import { DevStatus } from "./dev-status.ts";
import { EditWatcher, MAX_DELAY_MS, modAt } from "./edit-watcher.ts";
import { PendingEdits } from "./pending-edits.ts";
import { TypeChecker } from "./type-checker.ts";
import { TypingsRefresher } from "./typings-refresher.ts";

interface DevReload extends ReloadOutcome {
  /** The time since the file was saved. */
  readonly ms: number;
  /** True when a command or a key caused the reload, and false for an edit. */
  readonly asked: boolean;
  /** The mods that were asked to reset. They did so if `rebuilt` is true. */
  readonly reset: readonly string[];
  /** The mods in `edited` whose `init` now differs from the one that ran. */
  readonly staleInits: readonly string[];
  /** A warning for each edit that has just become blocked by another mod's errors. */
  readonly pendingEdits: readonly Diagnostic[];
}

interface DevOptions extends OpenSessionOptions {
  /** Called when the workshop is too broken to host until the next edit. */
  onWaiting(diagnostics: readonly Diagnostic[]): void;
  /** Called after each load but the first, whatever its outcome. */
  onReload(reload: DevReload): void;
  /** Called after each type check, with all current type errors. They do not keep a script from running. */
  onTypes(diagnostics: readonly Diagnostic[]): void;
}

/** A hosted session that reloads when its workshop's files are edited. */
export class DevLoop {
  readonly status = new DevStatus();
  hosting!: Hosting;
  profiler!: Profiler;
  /** The diagnostics of the latest load. */
  diagnostics: readonly Diagnostic[] = [];
  /** Like `Hosting.closed`, but also waits for the watcher and the loader to end. */
  closed!: Promise<Error | null>;

  readonly #options: DevOptions & { readonly workshop: string };
  readonly #loader: WarmLoader;
  readonly #watcher: EditWatcher;
  readonly #queue = new TaskQueue();
  readonly #typings: TypingsRefresher;
  readonly #types: TypeChecker;
  readonly #pendingEdits: PendingEdits;
  /** Each mod that has been loaded, by id. A mod can fail before the session has it. */
  readonly #mods = new Map<string, Mod>();
  #typingsAreStale = true;
  #over = false;

  private constructor(options: DevOptions & { readonly workshop: string }, watcher: EditWatcher) {
    this.#options = options;
    this.#watcher = watcher;
    this.#loader = new WarmLoader(options);
    const { workshop, config } = options;
    this.#pendingEdits = new PendingEdits(
      workshop,
      typeof config === "string" ? config : join(workshop, "server.toml"),
    );
    this.#typings = new TypingsRefresher(options.workshop, ({ message }) =>
      this.hosting.session.log("warn", plainText(`The typings were not refreshed: ${message}`)),
    );
    this.#types = new TypeChecker(options, (result) => {
      if (result instanceof Error)
        return this.hosting.session.log("warn", plainText(`Types were not checked: ${result.message}`));
      this.status.setTypeFaults(result);
      options.onTypes(result);
    });
  }

  static async open(options: DevOptions): Promise<DevLoop> {
    const workshop = chooseWorkshop(options.workshop);
    const missing = diagnoseMissingWorkshop(workshop);
    if (missing) throw new ContentError([missing]);
    const own = [options.save, options.record].flatMap((file) => (file ? [resolve(file)] : []));
    const config = typeof options.config === "string" ? resolve(options.config) : undefined;
    const watcher = await EditWatcher.open({ workshop, config, own }, (error) => {
      const message = `Some edits will not be noticed, so type reload after them: ${error.message}`;
      options.onLog({ mod: "", level: "warn", message: plainText(message), tick: 0 });
    });
    const loop = new DevLoop({ ...options, workshop }, watcher);
    await loop.#start().catch(async (error: unknown) => {
      await loop.#release();
      throw error;
    });
    return loop;
  }

  /** Reloads now and restarts every mod. The mods in `reset` lose their state. */
  reload(reset: readonly string[] = []): Promise<DevReload> {
    const began = performance.now();
    return this.#queue.run(async () => this.#apply(await this.#load(), began, { force: true, reset }));
  }

  async #start(): Promise<void> {
    const { status } = this;
    const session = await openSession({
      ...this.#options,
      load: () => this.#loadFirst(),
      onLog: (entry) => {
        status.noteLog(entry, this.#mods.get(entry.mod));
        this.#options.onLog(entry);
      },
    });
    const profiler = new Profiler(session);
    const pages = new DevPages(session, profiler, async (mod) => (await this.reload([mod])).rebuilt);
    this.profiler = profiler;
    this.hosting = await serve(session, {
      answerDev: (request) => pages.answer(request),
      stepped() {
        pages.sendState(status.state);
        return profiler.stepped();
      },
    });
    this.closed = this.hosting.closed.finally(() => this.#release());
    this.#refreshTypings(session.loaded);
    this.#types.check();
    void this.#follow();
  }

  async #loadFirst(): Promise<LoadedVersion> {
    for (;;) {
      const wanted = await this.#load();
      // If a requested mod is broken, an empty world gives the page somewhere to show the error.
      const first = wanted instanceof ContentError ? await this.#load({ mods: [FREEROAM] }) : wanted;
      this.diagnostics = wanted.diagnostics;
      this.status.setErrors(errorsOf(wanted), []);
      if (!(first instanceof ContentError)) {
        for (const [mod, init] of first.initHashes) this.status.noteInit(mod, init, true);
        const withInit = [...first.initHashes].filter(([, init]) => init !== "");
        if (withInit.length === 1) this.status.setResetTarget(withInit[0]?.[0] ?? null);
        return first;
      }
      this.#options.onWaiting(wanted.diagnostics);
      await this.#watcher.next();
    }
  }

  async #follow(): Promise<void> {
    const watcher = this.#watcher;
    await this.#loader.run("warmUp", null).catch(() => {});
    let since: number | undefined;
    const paths: string[] = [];
    for (let edit = await watcher.next(); edit; edit = await watcher.next()) {
      since ??= edit.editedAt;
      paths.push(...edit.paths);
      this.#typingsAreStale ||= edit.paths.some(TypingsRefresher.dependsOn);
      const began = since;
      const attempt = async (): Promise<void> => {
        const next = await this.#load();
        // A half-written file reads as a broken one, so wait briefly before showing a new error.
        const known = new Set(errorsOf(this).map(placeOf));
        if (errorsOf(next).some((error) => !known.has(placeOf(error)))) await watcher.grace();
        // After another edit, this load may be half of one version and half of the next.
        if (watcher.editedAt !== undefined && performance.now() - began < MAX_DELAY_MS) return;
        since = undefined;
        await this.#apply(next, began, {}, paths.splice(0));
      };
      await this.#queue.run(attempt).catch((error: Error) => {
        since = undefined;
        if (!this.#over) this.hosting.session.log("error", plainText(`The reload failed: ${error.message}`));
      });
      this.#types.check(edit.paths);
    }
  }

  async #load(overrides?: LoadRequest): Promise<LoadedVersion | ContentError> {
    const next = await this.#loader.load(overrides).catch(keepContentError);
    if (!(next instanceof ContentError)) for (const mod of next.content.mods) this.#mods.set(mod.id, mod);
    return next;
  }

  async #apply(
    next: LoadedVersion | ContentError,
    began: number,
    options: ReloadOptions,
    paths: readonly string[] = [],
  ): Promise<DevReload> {
    const { status, hosting } = this;
    const { session } = hosting;
    const scripted = new Set(session.loaded.content.mods.flatMap(({ id, script }) => (script ? [id] : [])));
    const outcome = await applyReload(hosting, next, { ...options, began: (mods) => status.forgetFaults(mods) });
    // Send the result now, instead of with the next of the 20 sends a second.
    if (outcome.rebuilt || outcome.edited.length > 0) await session.step(0, true);
    const reset = outcome.rebuilt ? (options.reset ?? []) : [];
    const initHashes = next instanceof ContentError ? new Map<string, string>() : next.initHashes;
    for (const mod of [...outcome.edited, ...reset]) {
      status.noteInit(mod, initHashes.get(mod) ?? "", reset.includes(mod) || !scripted.has(mod));
      if (initHashes.has(mod)) status.setResetTarget(mod);
    }
    const staleInits = outcome.edited.filter((mod) => status.state.staleInits.includes(mod));
    // A version that cannot start on the old state is the likeliest to need a reset.
    const target = outcome.failed.find((mod) => mod !== "") ?? staleInits[0] ?? status.state.staleInits[0];
    if (target && (outcome.failed.length > 0 || staleInits.length > 0 || reset.length > 0))
      status.setResetTarget(target);
    // The last edited mod is the reset target, even when its edit is broken.
    const touched = paths.map((path) => modAt(this.#options.workshop, path)).findLast((id) => id && scripted.has(id));
    if (touched && outcome.held && outcome.failed.length === 0) status.setResetTarget(touched);
    if (!session.loaded.content.mods.some(({ id }) => id === status.state.resetTarget)) status.setResetTarget(null);
    this.diagnostics = next.diagnostics;
    this.#refreshTypings(next instanceof ContentError ? session.loaded : next);
    const pendingEdits = this.#pendingEdits.update(session.loaded, next, outcome, paths);
    status.setErrors(errorsOf(outcome), this.#pendingEdits.warnings);
    const reload = {
      ...outcome,
      asked: options.force === true,
      reset: options.reset ?? [],
      staleInits,
      pendingEdits,
      ms: performance.now() - began,
    };
    this.#options.onReload(reload);
    return reload;
  }

  #refreshTypings({ content, leftOut }: Loaded): void {
    if (this.#typingsAreStale && !this.#over) this.#typings.refresh([...content.mods.map(({ id }) => id), ...leftOut]);
    this.#typingsAreStale = false;
  }

  async #release(): Promise<void> {
    this.#over = true;
    await Promise.all([this.#watcher.close(), this.#loader.close(), this.#typings.close(), this.#types.close()]);
  }
}

function placeOf({ code, file }: Diagnostic): string {
  return `${code} ${file}`;
}
