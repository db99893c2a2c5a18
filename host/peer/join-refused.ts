/** The host said no, and why. Trying again unchanged is pointless. */
export class JoinRefused extends Error {
  override readonly name = "JoinRefused";
  readonly reason: string;
  /** Each thing that is wrong, such as one line for each mod that differs. */
  readonly details: readonly string[];

  constructor(reason: string, details: readonly string[] = []) {
    super([reason, ...details.map((detail) => `  ${detail}`)].join("\n"));
    this.reason = reason;
    this.details = details;
  }
}
