import { constants } from "node:os";
import type { CallList } from "./call-list.ts";
import { ALLOW, addFilter, type FilterAction, fail, ifArgument, OWN_PID } from "./filter.ts";
import type { Permissions } from "./layers.ts";
import { HARMLESS, REFUSED, RELABELLING, WATCHING, WRITING } from "./system-calls.ts";

const [O_ACCMODE, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC] = [0o3, 0o1, 0o2, 0o100, 0o1000];
const CLONE_THREAD = 0x1_0000;
/** Every CLONE_NEW*, and CLONE_PARENT. */
const CLONE_ELSEWHERE = 0x7e02_8000;
const [AF_UNIX, SOCK_STREAM, SOCK_TYPE_MASK] = [1, 1, 0xf];
/** TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX. Others can type into a terminal, or change a file. */
const IOCTLS = [0x5401, 0x5413, 0x541b, 0x5421, 0x5450, 0x5451];
/** F_DUPFD to F_SETLKW, and F_DUPFD_CLOEXEC. F_SETOWN would have the kernel send signals to any process. */
const FCNTLS = [0, 1, 2, 3, 4, 5, 6, 7, 1030];
/** PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS and PR_SET_VMA. */
const PRCTLS = [15, 16, 38, 0x5356_4d41];

/**
 * Adds the calls that refuse every system call but those that Node and the job need. The rest fail with ENOSYS, on
 * which libraries fall back: libuv from io_uring, which would get round the filter, and libc from clone3, whose flags a
 * filter cannot see.
 */
export function addSeccomp(list: CallList, { write = [], run = [], supervises }: Permissions): void {
  const { errno } = constants;
  const refuse = fail(errno.EPERM);
  const only = (test: Parameters<typeof ifArgument>[0], then = ALLOW) => ifArgument(test, then, refuse);
  const each = (calls: object, action: FilterAction) =>
    Object.fromEntries(Object.keys(calls).map((name) => [name, action]));
  const [writes, starts] = [write.length > 0, run.length > 0];

  function open(index: number): FilterAction {
    // Before its third version, Landlock lets a file that is opened only for reading be emptied by O_TRUNC.
    if (writes)
      return ifArgument(
        { index, mask: O_ACCMODE, among: [O_WRONLY, O_RDWR] },
        ALLOW,
        only({ index, mask: O_TRUNC, among: [0] }),
      );
    return only({ index, mask: O_ACCMODE | O_CREAT | O_TRUNC, among: [0] });
  }

  // A filter can tell the process's own id, but not its children's.
  const signal = supervises ? ALLOW : only({ index: 0, among: [OWN_PID] });
  const actions = {
    ...each(HARMLESS, ALLOW),
    ...each(REFUSED, refuse),
    ...each(WRITING, writes ? ALLOW : refuse),
    // Copying a file fails if these do, so they succeed and do nothing.
    ...each(RELABELLING, writes ? fail(0) : refuse),
    ...each(WATCHING, supervises ? ALLOW : refuse),
    open: open(1),
    openat: open(2),
    clone: starts
      ? only({ index: 0, mask: CLONE_ELSEWHERE, among: [0] })
      : only({ index: 0, mask: CLONE_ELSEWHERE | CLONE_THREAD, among: [CLONE_THREAD] }),
    fork: starts ? ALLOW : refuse,
    vfork: starts ? ALLOW : refuse,
    // Node's pipes to a child are these. A pair for datagrams could send to any address.
    socketpair: starts
      ? only({ index: 0, among: [AF_UNIX] }, only({ index: 1, mask: SOCK_TYPE_MASK, among: [SOCK_STREAM] }))
      : refuse,
    kill: signal,
    tgkill: signal,
    tkill: signal,
    ioctl: ifArgument({ index: 1, among: IOCTLS }, ALLOW, fail(errno.ENOTTY)),
    fcntl: only({ index: 1, among: FCNTLS }),
    prctl: only({ index: 0, among: PRCTLS }),
    prlimit64: only({ index: 0, among: [0] }),
  };
  addFilter(list, actions, fail(errno.ENOSYS));
}
