"""The wall on Linux: Landlock for files, and seccomp for what Landlock lets through.

Both bind only the calling thread and its children. So each program is started from a throwaway thread that confines
itself first, and dreamward's own threads stay free.
"""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path
from subprocess import Popen
from typing import IO, Any

import pyseccomp
from landlockpy import AccessFS, Ruleset, Scope, abi_version

from .job import Job, Wall

LIBRARIES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/etc/ld.so.cache"),
    *("/etc/localtime", "/usr/share/zoneinfo", "/etc/magic", "/usr/share/file", "/usr/share/misc", "/dev/urandom"),
)
LOCALES = "/usr/lib/locale"  # unless it may open these folders, a program takes UTF-8 text for bytes
LOADERS = ("/lib*/ld-*.so*", "/nix/store/*-glibc-*/lib/ld-*.so*")

REFUSED_CALLS = """
    socket socketpair io_uring_setup ptrace process_vm_readv process_vm_writev pidfd_getfd bpf perf_event_open
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat truncate creat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    mount umount2 unshare setns chroot open_by_handle_at keyctl add_key request_key memfd_create
    kill pidfd_send_signal shmget shmat msgget semget mq_open
    settimeofday clock_settime adjtimex clock_adjtime sethostname reboot init_module finit_module
"""
# fchmodat2, setxattrat, removexattrat and file_setattr, which an older libseccomp does not know by name.
REFUSED_NUMBERS = (452, 463, 466, 469)
# FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR change a file's attributes through a descriptor that is open for reading.
REFUSED_IOCTLS = (0x40086602, 0x401C5820)


def make_wall() -> Wall:
    if abi_version() < 1:
        raise OSError(errno.ENOSYS, "Landlock is not enabled in this kernel")
    # Loading a filter is the dearest step. It is done once, in a thread whose children all inherit it.
    filtered = ThreadPoolExecutor(1, "seccomp", initializer=_filter().load)

    def spawn(job: Job, stdin: IO[bytes] | None) -> "Popen[bytes]":
        return filtered.submit(_from_a_new_thread, job, stdin).result()

    return Wall(f"Landlock (ABI {abi_version()}) + seccomp", spawn)


def _from_a_new_thread(job: Job, stdin: IO[bytes] | None) -> "Popen[bytes]":
    with ThreadPoolExecutor(1, "landlock") as throwaway:
        return throwaway.submit(_confine_and_start, job, stdin).result()


def _confine_and_start(job: Job, stdin: IO[bytes] | None) -> "Popen[bytes]":
    program = os.path.realpath(job.argv[0])
    grants = [(path, AccessFS.READ_FILE) for path in (*_libraries(program), *map(str, job.reads))]
    grants += [(str(path), AccessFS.READ_DIR) for path in (*job.lists, LOCALES)]
    grants += [(path, AccessFS.READ_FILE | AccessFS.EXECUTE) for path in (program, *_loaders())]
    grants += [("/dev/null", AccessFS.READ_FILE | AccessFS.WRITE_FILE)]
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as ruleset:
        for path, access in grants:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                ruleset.allow_path(path, access)
        ruleset.restrict()
    return job.start(stdin)


@cache
def _libraries(program: str) -> set[str]:
    """The system's, and those that a program from another prefix brings."""
    prefix = Path(program).parent.parent
    own = (prefix / "lib", prefix / "share" / "misc") if prefix != Path.home() else ()
    return {os.path.realpath(path) for path in (*LIBRARIES, *own) if os.path.exists(path)}


@cache
def _loaders() -> set[str]:
    return {os.path.realpath(path) for pattern in LOADERS for path in glob(pattern)}


def _filter() -> Any:
    rules, refuse = pyseccomp.SyscallFilter(pyseccomp.ALLOW), pyseccomp.ERRNO(errno.EPERM)
    for call in (*REFUSED_CALLS.split(), *REFUSED_NUMBERS):
        rules.add_rule(refuse, call)
    for request in REFUSED_IOCTLS:
        rules.add_rule(refuse, "ioctl", pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xFFFFFFFF, request))
    # Before ABI 3, Landlock lets a file that is opened for reading be truncated.
    for call, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(refuse, call, pyseccomp.Arg(flags, pyseccomp.MASKED_EQ, os.O_TRUNC, os.O_TRUNC))
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "openat2")
    return rules
