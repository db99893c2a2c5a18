export type Architecture = "x64" | "arm64";

/** A call's number on x86-64, and on arm64 if it exists there. */
type Numbers = readonly [x64: number, arm64?: number];

/** Calls that touch only the process itself and what it has open, or that look at a path without opening it. */
// biome-ignore format: a table
export const HARMLESS = {
  read: [0, 63], write: [1, 64], readv: [19, 65], writev: [20, 66], pread64: [17, 67], pwrite64: [18, 68],
  preadv: [295, 69], pwritev: [296, 70], lseek: [8, 62], close: [3, 57], close_range: [436, 436], dup: [32, 23],
  dup2: [33], dup3: [292, 24], pipe: [22], pipe2: [293, 59], fsync: [74, 82], fdatasync: [75, 83], ftruncate: [77, 46],
  sendfile: [40, 71], copy_file_range: [326, 285],
  fadvise64: [221, 223], getdents64: [217, 61], recvfrom: [45, 207], recvmsg: [47, 212], sendto: [44, 206],
  sendmsg: [46, 211], shutdown: [48, 210], getsockname: [51, 204], getpeername: [52, 205], getsockopt: [55, 209],
  setsockopt: [54, 208], poll: [7], ppoll: [271, 73], select: [23], pselect6: [270, 72], epoll_create1: [291, 20],
  epoll_ctl: [233, 21], epoll_wait: [232], epoll_pwait: [281, 22], eventfd2: [290, 19], stat: [4], lstat: [6],
  fstat: [5, 80], newfstatat: [262, 79], statx: [332, 291], statfs: [137, 43], fstatfs: [138, 44], access: [21],
  faccessat: [269, 48], faccessat2: [439, 439], readlink: [89], readlinkat: [267, 78], getcwd: [79, 17],
  chdir: [80, 49], fchdir: [81, 50], umask: [95, 166], brk: [12, 214], mmap: [9, 222], munmap: [11, 215],
  mremap: [25, 216], mprotect: [10, 226], madvise: [28, 233], mincore: [27, 232], membarrier: [324, 283],
  pkey_alloc: [330, 289], pkey_free: [331, 290], pkey_mprotect: [329, 288], futex: [202, 98],
  set_robust_list: [273, 99], set_tid_address: [218, 96], rseq: [334, 293], arch_prctl: [158], sched_yield: [24, 124],
  sched_getaffinity: [204, 123], sched_getparam: [143, 121], sched_getscheduler: [145, 120],
  sched_get_priority_min: [147, 126], sched_get_priority_max: [146, 125], getpriority: [140, 141], getcpu: [309, 168],
  rt_sigaction: [13, 134], rt_sigprocmask: [14, 135], rt_sigreturn: [15, 139], sigaltstack: [131, 132],
  restart_syscall: [219, 128], clock_gettime: [228, 113], clock_getres: [229, 114], clock_nanosleep: [230, 115],
  nanosleep: [35, 101], gettimeofday: [96, 169], time: [201], times: [100, 153], timer_create: [222, 107],
  timer_settime: [223, 110], timer_delete: [226, 111], getpid: [39, 172], getppid: [110, 173], gettid: [186, 178],
  getpgrp: [111], getuid: [102, 174], geteuid: [107, 175], getgid: [104, 176], getegid: [108, 177],
  getresuid: [118, 148], getresgid: [120, 150], getgroups: [115, 158], capget: [125, 90], capset: [126, 91], getrlimit: [97, 163],
  getrusage: [98, 165], sysinfo: [99, 179], uname: [63, 160], getrandom: [318, 278], execve: [59, 221],
  wait4: [61, 260], waitid: [247, 95], exit: [60, 93], exit_group: [231, 94], seccomp: [317, 277],
  landlock_create_ruleset: [444, 444], landlock_add_rule: [445, 445], landlock_restrict_self: [446, 446],
} as const;

/** Calls that make, move or remove a file. */
// biome-ignore format: a table
export const WRITING = {
  mkdir: [83], mkdirat: [258, 34], rmdir: [84], unlink: [87], unlinkat: [263, 35], rename: [82], renameat: [264, 38],
  renameat2: [316, 276], symlink: [88], symlinkat: [266, 36], link: [86], linkat: [265, 37],
} as const;

/** Calls that tell of changes to files. Landlock does not limit them. */
// biome-ignore format: a table
export const WATCHING = {
  inotify_init1: [294, 26], inotify_add_watch: [254, 27], inotify_rm_watch: [255, 28],
} as const;

/** Calls that the filter judges by their arguments or by the job. */
// biome-ignore format: a table
const GUARDED = {
  open: [2], openat: [257, 56], clone: [56, 220], fork: [57], vfork: [58], socketpair: [53, 199], kill: [62, 129],
  tkill: [200, 130], tgkill: [234, 131], ioctl: [16, 29], fcntl: [72, 25], prctl: [157, 167], prlimit64: [302, 261],
} as const;

/** Calls that change a file's mode, owner or times. Landlock does not limit them. */
// biome-ignore format: a table
export const RELABELLING = {
  chmod: [90], fchmod: [91, 52], fchmodat: [268, 53], chown: [92], fchown: [93, 55], fchownat: [260, 54],
  utimensat: [280, 88],
} as const;

/** Calls that fail with EPERM, which makes a clearer message than the ENOSYS of every call that is not listed. */
// biome-ignore format: a table
export const REFUSED = {
  socket: [41, 198], connect: [42, 203], bind: [49, 200], listen: [50, 201], truncate: [76, 45], setsid: [112, 157],
  setpgid: [109, 154],
} as const;

export const SYSTEM_CALLS = { ...HARMLESS, ...WRITING, ...WATCHING, ...GUARDED, ...RELABELLING, ...REFUSED };

export type CallName = keyof typeof SYSTEM_CALLS;

export function callNumber(name: CallName, arch: Architecture): number | undefined {
  const [x64, arm64]: Numbers = SYSTEM_CALLS[name];
  return arch === "x64" ? x64 : arm64;
}
