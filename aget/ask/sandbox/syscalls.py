"""The seccomp filter. It names what is allowed, so that a system call of a later kernel is not."""

import contextlib
import errno
import fcntl
import os
import socket
import termios
from typing import Any

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

# Landlock decides which files these reach.
_FILES = """
read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 close close_range lseek dup dup2
dup3 stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents getdents64 getcwd chdir fchdir umask getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknod
mknodat ftruncate fallocate fsync fdatasync flock fadvise64 readahead sendfile splice tee copy_file_range
pipe pipe2 memfd_create name_to_handle_at inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
"""
_ITSELF = """
brk mmap munmap mremap mprotect madvise mincore msync mlock munlock membarrier get_mempolicy set_mempolicy
mbind fork vfork execve execveat exit exit_group wait4 waitid setpgid getpgid getpgrp getsid getpid getppid
gettid getuid geteuid getgid getegid getresuid getresgid getgroups setuid setgid setreuid setregid setresuid
setresgid capget capset prctl arch_prctl set_tid_address set_robust_list rseq futex sched_yield
sched_getaffinity sched_getparam sched_getscheduler sched_getattr sched_get_priority_max
sched_get_priority_min getpriority ioprio_get getcpu getrlimit setrlimit getrusage times uname sysinfo
getrandom time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm pause getitimer
setitimer timer_create timer_settime timer_gettime timer_delete timer_getoverrun timerfd_create
timerfd_settime timerfd_gettime rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
rt_sigtimedwait sigaltstack signalfd signalfd4 restart_syscall poll ppoll select pselect6 epoll_create
epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2 pidfd_open
"""
# Harmless with the sockets that can be opened.
_SOCKETS = """
bind getsockname getpeername getsockopt setsockopt sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg
shutdown
"""
_NETWORK = "socket socketpair connect listen accept accept4"
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
# Landlock does not see these, so they are refused in the scratch folder too.
_METADATA = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat truncate"

_FIEMAP, _GET_FILE_FLAGS = 0xC020660B, 0x80086601
_ASK_INTERFACE = (0x8910, 0x8912, 0x8913, 0x8915, 0x8919, 0x891B, 0x8921, 0x8927, 0x8933, 0x8942)
_IOCTLS = (
    termios.TCGETS,
    termios.TIOCGWINSZ,
    termios.FIONREAD,
    termios.FIONBIO,
    termios.FIOCLEX,
    termios.FIONCLEX,
)
_FCNTLS = """
F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW F_OFD_GETLK F_OFD_SETLK
F_GETPIPE_SZ
"""
_NEW_NAMESPACES = 0x7E020000
_NETLINK_SOCK_DIAG = 4
_READ_KERNEL_LOG = (3, 10)
_SOCKET_TYPE_BITS = 0xF


def build(allow_network: bool, signals_are_scoped: bool) -> Any:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: Any) -> None:
        for name in names.split():
            with contextlib.suppress(OSError):  # This architecture, or this libseccomp, has no such call.
                rules.add_rule(action, name, *conditions)

    add(ALLOW, _FILES + _ITSELF + _SOCKETS)
    add(ERRNO(errno.EPERM), _METADATA + " setsid")
    # `touch` in the scratch folder seems to work, and sets no time.
    add(ERRNO(0), "utimensat", Arg(1, EQ, 0))
    add(ERRNO(errno.EPERM), "utimensat", Arg(1, pyseccomp.NE, 0))
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACES, 0))
    add(ALLOW, "prlimit64 sched_setaffinity", Arg(0, EQ, 0))
    add(ALLOW, "setpriority", Arg(0, EQ, os.PRIO_PROCESS), Arg(1, EQ, 0))
    for request in (*_IOCTLS, _FIEMAP, _GET_FILE_FLAGS, *_ASK_INTERFACE):
        add(ALLOW, "ioctl", Arg(1, MASKED_EQ, 0xFFFFFFFF, request))
    for command in _FCNTLS.split():
        add(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for action in _READ_KERNEL_LOG:
        add(ALLOW, "syslog", Arg(0, EQ, action))
    add(ALLOW if signals_are_scoped else ERRNO(errno.EPERM), _SIGNALS)
    if allow_network:
        add(ALLOW, _NETWORK)
        return rules
    # `ip` and `ss` ask the kernel through these. Changing anything there takes a capability.
    for protocol in (socket.NETLINK_ROUTE, _NETLINK_SOCK_DIAG):
        add(ALLOW, "socket", Arg(0, EQ, socket.AF_NETLINK), Arg(2, EQ, protocol))
    add(ERRNO(errno.EACCES), "socket", Arg(0, pyseccomp.NE, socket.AF_NETLINK))
    # A pair of datagram sockets could still send to any address.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        add(ALLOW, "socketpair", Arg(1, MASKED_EQ, _SOCKET_TYPE_BITS, kind))
    return rules
