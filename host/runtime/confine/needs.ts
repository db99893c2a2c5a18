/** What a confined process may do, beyond running Node and using the descriptors that it is given. */
export interface Needs {
  /** Files, and folders with all that is in them. Links are followed here, and a path that is not there is passed over. */
  readonly read: readonly string[];
  /** Folders whose names it may see, at any depth, without reading a file. */
  readonly list?: readonly string[];
  /** Folders that it may read and change. Nothing that is not confined may ever run what is in them. */
  readonly write?: readonly string[];
  /** The programs that it may start. With none, it cannot make a process at all. */
  readonly run?: readonly string[];
  /**
   * It measures and ends the processes that it starts. For that it may read /proc, and send signals. Landlock keeps the
   * signals among those processes, but only from its version 6.
   */
  readonly supervises?: boolean;
}
