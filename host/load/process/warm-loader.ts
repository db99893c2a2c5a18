import { type SceneAsset, sceneKey } from "../../content/content.ts";
import type { JobRefusal } from "../../content/loading/request.ts";
import { findLayers } from "../../runtime/confine/layers.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";
import { ContentError } from "../content-error.ts";
import type { Loaded, LoadRequest } from "../load.ts";
import type { Reloaded } from "../reload-job.ts";
import { identityOf, needsOfJob } from "./job-needs.ts";
import { LoaderProcess } from "./loader-process.ts";
import type { JobName, JobRequest, JobResult } from "./loader-protocol.ts";
import { LOADER_DEFAULTS, runWithRetries } from "./run-loader.ts";

export type LoadedVersion = Loaded & Pick<Reloaded, "initHashes">;

/**
 * Loads one workshop repeatedly in a long-lived loader process, under the usual limits. If a file hangs or crashes the
 * process, another is started. Unchanged files are neither read nor sent again.
 */
export class WarmLoader {
  readonly #request: LoadRequest;
  readonly #queue = new TaskQueue();
  #process: LoaderProcess | undefined;
  #fingerprint = "";
  #last: Loaded | undefined;
  #closed = false;

  constructor({ workshop, config, mods, map, seed, port, bind }: LoadRequest) {
    this.#request = { workshop, config, mods, map, seed, port, bind };
  }

  /** Like `load`. */
  async load(overrides: LoadRequest = {}): Promise<LoadedVersion> {
    const files = this.#last?.files ?? new Map<string, Uint8Array>();
    const scenes = new Map(this.#last?.content.scenes.map((scene) => [sceneKey(scene), scene]));
    const known = new Set([...files.keys(), ...scenes.keys()]);
    const answer = await this.run("reload", { ...this.#request, ...overrides, known });
    if (!("content" in answer)) throw new ContentError(answer.diagnostics);
    const whole = (scene: SceneAsset | string) =>
      typeof scene === "string" ? (scenes.get(scene) as SceneAsset) : scene;
    const version = {
      ...answer,
      content: { ...answer.content, scenes: answer.content.scenes.map(whole) },
      files: new Map([...answer.files].map(([hash, bytes]) => [hash, bytes ?? (files.get(hash) as Uint8Array)])),
    };
    this.#last = version;
    return version;
  }

  /** Like `runLoader`. Jobs run one at a time. */
  async run<Name extends JobName>(job: Name, request: JobRequest<Name>): Promise<JobResult<Name> | JobRefusal> {
    return this.#queue.run(() =>
      runWithRetries(job, request, LOADER_DEFAULTS, async (message, runtime) => {
        const needs = needsOfJob(job, request ?? this.#request);
        const fingerprint = findLayers() ? identityOf(needs) : "";
        if (fingerprint !== this.#fingerprint) await this.#process?.close();
        this.#fingerprint = fingerprint;
        if (this.#closed) throw new Error("The loader has been closed.");
        if (this.#process?.hasEnded !== false) this.#process = new LoaderProcess(runtime, needs, LOADER_DEFAULTS);
        return this.#process.attempt(message);
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#process?.close();
  }
}
