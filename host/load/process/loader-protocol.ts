import type { LoadMonitor } from "../../content/workshop.ts";
import type { jobs } from "../jobs.ts";

/**
 * The loader writes each `LoaderProgress` here as a line of JSON. Unlike the channel's, these writes block, so the last one
 * has arrived whatever happens next.
 */
export const PROGRESS_FD = 4;

export type LoaderProgress = Parameters<LoadMonitor["nowReading"]>[0];

export type JobName = keyof typeof jobs;
export type JobRequest<Name extends JobName> = Parameters<(typeof jobs)[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;

export interface ToLoader extends Omit<LoadMonitor, "nowReading"> {
  readonly job: JobName;
  readonly request: unknown;
}
