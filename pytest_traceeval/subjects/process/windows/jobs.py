"""Job objects: groups of processes that Windows limits and kills together."""

import ctypes
import time
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = c_void_p
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_LIMIT_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x100, 0x400, 0x2000
_THIS_PROCESS = -1
_DYING_SECONDS = 5


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        *(("times", c_uint64 * 2), ("flags", c_uint32), ("working_set", c_size_t * 2)),
        *(("processes", c_uint32), ("affinity", c_size_t), ("priorities", c_uint32 * 2)),
        *(("io", c_uint64 * 6), ("memory", c_size_t), ("job_memory", c_size_t), ("peaks", c_size_t * 2)),
    )


class Job:
    """A process and all that it starts. Windows kills them when our handle closes, as at our death."""

    def __init__(self, process: int) -> None:
        self._handle = c_void_p(_kernel.CreateJobObjectW(None, None))
        self.limit(_Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG))
        _check(_kernel.AssignProcessToJobObject(self._handle, c_void_p(process)))

    def limit(self, limits: _Limits) -> None:
        """Replace its limits."""
        size = ctypes.sizeof(limits)
        _check(_kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), size))

    def kill(self, code: int) -> None:
        """Kill its processes, and wait until they are gone, since till then their files cannot be removed."""
        _kernel.TerminateJobObject(self._handle, c_uint32(code))
        # The last number but one of JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts the live processes.
        counts, deadline = (c_uint32 * 12)(), time.monotonic() + _DYING_SECONDS
        while _kernel.QueryInformationJobObject(self._handle, _ACCOUNTING, counts, 48, None) and counts[-2]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.001)
        _kernel.CloseHandle(self._handle)


def resume(process: int) -> None:
    """Let a process run that was made suspended."""
    ctypes.windll.ntdll.NtResumeProcess(c_void_p(process))


def cap_memory(size: int) -> None:
    """Let this process take twice `size` in all, which leaves room for what it has already."""
    Job(_THIS_PROCESS).limit(_Limits(flags=_LIMIT_MEMORY | _NO_CRASH_DIALOG, memory=2 * size))


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
