"""What the library costs an application: python benchmarks/library_speed.py [USERS]

The agent's model answers at once, and the helpers use the embedded driver, so only our own work is timed.
"""

import asyncio
import gc
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import pydantic_ai
from measure import report
from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

import dreamward
from dreamward.jobs.users.homes import Homes, key_of

REPLIES, JOBS, FEW = 200, 60, 100
PROMPT = "Which port does the service number 7 listen on? I have to open it in the firewall before tomorrow's release."


async def answer(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    return ModelResponse([TextPart("It is in the notes. " * 25)])


class Service:
    def __init__(self, root: Path) -> None:
        self.homes, self.memories = Homes(root), dreamward.Memories(root, model="embedded")
        self.agent = Agent(FunctionModel(answer), capabilities=[dreamward.Remember(self.memories)])

    async def job(self, user: str, text: str) -> float:
        start = time.perf_counter()
        await self.agent.run(text, user_id=user)
        assert await self.memories.drain()
        return time.perf_counter() - start

    async def fill(self, user: str, count: int) -> None:
        folder = self.homes.folder(key_of(user)) / "memory"
        folder.mkdir(parents=True)
        facts = {f"service-{n}": f"The service number {n} listens on port {8000 + n}." for n in range(count)}
        for name, fact in facts.items():
            (folder / f"{name}.md").write_text(f"---\nname: {name}\ndescription: {fact}\n---\n\n{fact}\n")
        (folder / "MEMORY.md").write_text("".join(f"- [{name}]({name}.md) — {fact}\n" for name, fact in facts.items()))
        await self.job(user, "Hello")

    async def populate(self, users: int) -> None:
        """Copies of one real home. Each user has a dream to come, which is the most that an idle one can have."""
        await self.job("0", "From now on, always book me an aisle seat.")
        (dreams := self.homes.root / "due" / "dream").mkdir()
        for key in (key_of(str(user)) for user in range(1, users)):
            shutil.copytree(self.homes.folder(key_of("0")), self.homes.folder(key))
            (entry := dreams / key).write_text("embedded")
            os.utime(entry, (time.time() + 86400,) * 2)


async def timed(agent: Agent[Any, str], user: str) -> tuple[float, float]:
    """Milliseconds on the clock, and of the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    await agent.run(PROMPT, user_id=user)
    return (time.perf_counter() - clock) * 1000, (time.process_time() - processor) * 1000


async def added_to_replies(service: Service, user: str, pace: str) -> list[list[float]]:
    """`rested` lets the helper end between replies. With `saturated`, other users keep helpers at work all the time."""
    bare, added = Agent(FunctionModel(answer)), []
    for number in range(REPLIES):
        without, with_memory = await timed(bare, user), await timed(service.agent, user)
        added.append([more - less for more, less in zip(with_memory, without, strict=True)])
        if pace == "saturated":
            await service.agent.run(f"Remember that my locker has the number {number}.", user_id=str(number))
        elif pace == "rested":
            await service.memories.drain()
    await service.memories.drain()
    return [list(column) for column in zip(*added, strict=True)]


def resident() -> float:
    """Megabytes now, where the system tells, and else at the peak."""
    gc.collect()
    if os.path.exists("/proc/self/statm"):
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


async def main(scratch: Path, users: int) -> bool:
    pydantic_ai.BANNER_ENABLED, met = False, []
    service = Service(scratch / "replies")
    for count, pace in ((20, "rested"), (200, "rested"), (20, "back to back"), (20, "saturated")):
        await service.fill(user := f"{count} {pace}", count)
        clock, processor = await added_to_replies(service, user, pace)
        middle, high = statistics.median(clock), statistics.quantiles(clock, n=20)[-1]
        name, is_bound = f"added to a reply, {count} memories, {pace}: median, p95", pace != "saturated"
        met.append(report(name, f"{middle:.1f}, {high:.1f} ms", "at most 20 ms", middle <= 20) or not is_bound)
        report("  of the processor, helpers included: median", f"{statistics.median(processor):.1f} ms")

    few, many = Service(scratch / "few"), Service(scratch / "many")
    for one, count in ((few, FEW), (many, users)):
        await one.populate(count)
        await Service(one.homes.root).job("0", "Hello")  # a new queue reads the whole schedule
        report(f"resident with {count:,} idle users", f"{resident():.1f} MB")
    os.sync()
    costs: dict[Service, list[float]] = {few: [], many: []}
    for number in range(1, JOBS + 1):
        for one, seconds in costs.items():  # in turns, so that both meet the same machine
            seconds.append(await one.job(str(number), "From now on, never put sugar in my tea."))
    small, large = (statistics.median(seconds) * 1000 for seconds in costs.values())
    report(f"a job with {FEW} users: median", f"{small:.0f} ms")
    met.append(
        report(f"a job with {users:,} users: median", f"{large:.0f} ms", "within 1.5 times", large <= small * 1.5)
    )

    sizes = []
    for first, last in ((0, users // 20), (users // 20, users // 5)):
        for number in range(first, last):
            await many.agent.run("Book a seat to Lisbon.", user_id=str(number))
            if number % 100 == 99:
                await many.memories.drain()
        await many.memories.drain()
        sizes.append(resident())
        report(f"resident after {last:,} users have come and gone", f"{sizes[-1]:.1f} MB")
    growth = (sizes[1] - sizes[0]) * 1024 / (users // 5 - users // 20)
    met.append(report("growth for each idle user", f"{growth:.2f} kB", "none: under 0.5 kB", growth < 0.5))
    report("threads of helpers left", str(sum(thread.name == "dreamward" for thread in threading.enumerate())))
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not asyncio.run(main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 10_000)))
