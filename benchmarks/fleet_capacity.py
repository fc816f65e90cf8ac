"""What a turn, a recall and a user cost on a fleet, and from that, capacity on paper. For Linux.

    python benchmarks/fleet_capacity.py [USERS]

It starts a development server and one worker, whose model is scripted and saves every turn. Times are processor time.
"""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from measure import ROOT, report

sys.path.insert(0, str(ROOT / "tests"))
from dreamward.jobs.fleet import link
from dreamward.jobs.users.homes import key_of
from support.temporal import Cluster, Scribe, drained, saved, tell, wishes

TURNS, RECALLS = 3, 5
MILLION, ACTIVE, TURNS_A_DAY, PEAK, BUSY = 1_000_000, 0.1, 10, 3, 0.5


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main(count: int, scratch: Path) -> None:
    with closing(Scribe()) as scribe, closing(Cluster(scratch, scribe.environment)) as cluster:
        cluster.start_server()
        worker, fleet = cluster.worker(settings=Scribe.SETTINGS), cluster.fleet()
        users = [f"user-{number}" for number in range(count)]

        def cost(name: str, each: Callable[[str], object], times: int = 1) -> float:
            before = processor_seconds(worker.pid), processor_seconds(cluster.server.pid)
            for user in users * times:
                each(user)
            drained(fleet, 600)
            after = processor_seconds(worker.pid), processor_seconds(cluster.server.pid)
            ours, servers = ((end - start) / count / times for start, end in zip(before, after, strict=True))
            report(f"{name}: worker; server", f"{ours * 1000:.0f}; {servers * 1000:.0f} ms")
            return ours

        def recall(user: str) -> None:
            assert "locker" in asyncio.run(fleet._backend.call(key_of(user), "context", {"prompt": "Ship my parcels."}))

        tell(fleet, "warm-up", *wishes(0))
        drained(fleet, 600)
        cost("A user's first turn", lambda user: tell(fleet, user, wishes(1)[0]))
        later = [cost("A later turn", lambda user, n=n: tell(fleet, user, wishes(1)[n])) for n in range(1, TURNS)]
        cost("A turn that the gate skips", lambda user: tell(fleet, user, "ok, thanks"))
        started = time.thread_time() - time.process_time()
        asking = cost("A recall", recall, RECALLS)
        here = time.process_time() - time.thread_time() + started
        report("A recall: the application", f"{here / count / RECALLS * 1000:.0f} ms")
        assert all(len(saved(fleet, user)) == TURNS for user in users)

        runs = [run.events for run in cluster.histories("WorkflowType = 'dreamward.folder'")]
        events, size = sum(map(len, runs)), sum(event.ByteSize() for run in runs for event in run)
        report("History of a turn: events; kB", f"{events / len(runs):.0f}; {size / len(runs) / 1000:.1f}")
        waiting = cluster.workflows("WorkflowType = 'dreamward.folder' AND ExecutionStatus = 'Running'")
        report("Workflows of idle users", str(len(waiting)), "0", not waiting)
        files = list((scratch / "root" / "users").rglob("*"))
        disk = sum(file.stat().st_blocks * 512 for file in files) / (count + 1)
        report(f"A home with {TURNS} memories: inodes; kB", f"{len(files) / (count + 1):.0f}; {disk / 1000:.0f}")
        peak = Path(f"/proc/{worker.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        report("The worker's peak memory", f"{int(peak) / 1000:.0f} MB")

    rate = MILLION * ACTIVE * TURNS_A_DAY / 86400 * PEAK
    cores = rate * (sum(later) / len(later) + asking)
    report("A million users, at the peak: turns a second; cores", f"{rate:.0f}; {cores:.1f}")
    report("A million users: shards that are half busy; GB of homes", f"{cores / BUSY:.0f}; {disk * MILLION / 1e9:.0f}")


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        del os.environ[name]
    os.environ["TEMPORAL_CONFIG_FILE"] = os.devnull
    link.IN_A_REPLY["context"] = 60  # a busy machine changes no figure
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 30, Path(folder))
