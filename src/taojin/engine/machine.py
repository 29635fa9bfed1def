"""What this process may use of the machine. In a container, that is less than the machine reports."""

import os
from pathlib import Path

_MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))  # v2, v1
_BYTES_PER_PROCESS = 500 * 10**6  # with shards and a memory budget of the default size


def usable_memory() -> int:
    limits = (path.read_text().strip() for path in _MEMORY_LIMITS if path.exists())
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(int(limit) for limit in limits if limit.isdigit())])


def usable_workers() -> int:
    """One per core that CPU affinity and a container's quota allow, as far as they fit in memory beside the parent."""
    from loky import cpu_count

    return max(min(cpu_count(), usable_memory() // _BYTES_PER_PROCESS - 1), 1)
