"""Checking each link from a host's hook to the memory folder. No model is called."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from ..agents.extraction.extract import CURSOR
from ..agents.models.choice import EMBEDDED, Request, choose
from ..agents.models.spend import Spend
from ..agents.permissions import protection
from ..agents.switches import paused, switched_off, writing_off
from ..agents.workspace import Workspace, open_workspace
from ..jobs import spool
from ..jobs.queue import Queue
from ..jobs.reports.faults import of_files, still_failing, untidy
from ..jobs.waiting import why_undone
from ..memory.review.holds import WINDOW
from ..settings.errors import DreamwardError
from ..settings.messages import say
from ..transcripts.read import read_transcript
from .hook import PROBE
from .installers import INSTALLERS
from .installers.base import Installer

PROBE_SECONDS = 20

Result = Literal["ok", "note", "fault"]
Findings = Iterator[tuple[Result, str]]


@dataclass(frozen=True)
class Check:
    link: str
    result: Result
    detail: str
    """For a fault, with the fix."""


def examine(folder: str, memory_dir: str | None) -> Iterator[Check]:
    try:
        with open_workspace(folder, memory_dir) as workspace:
            hosts = [
                check for host in INSTALLERS.values() for check in _checks(host.name, partial(_host, host), workspace)
            ]
            yield from hosts or [Check("hosts", "fault", say("doctor.no_host", hosts="|".join(INSTALLERS)))]
            for link, look in (("settings", _switches), ("queue", _queue), ("model", _model), ("memory", _memory)):
                yield from _checks(link, look, workspace)
            yield Check("cage", "ok", protection(workspace.settings))
    except DreamwardError as error:
        yield Check("settings", "fault", str(error))


def _checks(link: str, look: Callable[[Workspace], Findings], workspace: Workspace) -> Iterator[Check]:
    try:
        yield from (Check(link, result, detail) for result, detail in look(workspace))
    except DreamwardError as error:
        yield Check(link, "fault", str(error))


def _host(host: Installer, workspace: Workspace) -> Findings:
    if not (hook := host.hook()):
        return
    faults = host.faults()
    if missing := [change.path for change in host.changes(hook) if _matters(change.path, change.before, change.after)]:
        faults.append(say("doctor.incomplete", files=", ".join(missing), host=host.name))
    yield from (("fault", fault) for fault in faults)
    if not faults:
        yield "ok", say("doctor.installed", hook=hook)
    if os.access(hook, os.X_OK) and not switched_off():
        yield _probe(host.name, hook, workspace.project.start)
    with Queue() as queue:
        last = queue.last_of(host.name)
    if not last:
        yield "note", say("doctor.never_heard", program=host.program)
    else:
        if os.path.exists(last.log):
            read_transcript(Path(last.log))
        yield "ok", say("doctor.heard", time=f"{datetime.fromtimestamp(last.heard):%Y-%m-%d %H:%M}")
    yield from (("note", note) for note in host.advice(workspace.project.start))


def _matters(path: str, before: str | None, after: str | None) -> bool:
    """A file of ours in another language, or from another release, works as well."""
    return before != after and (before is None or path.endswith((".json", ".toml", ".yml")))


def _probe(host: str, hook: Path, project: Path) -> tuple[Result, str]:
    """Only a worker that the hook has started takes the probe out of the spool."""
    payload, earlier = json.dumps({"hook_event_name": PROBE, "cwd": str(project)}).encode(), set(spool.names())
    try:
        done = subprocess.run([hook, host], input=payload, capture_output=True, timeout=PROBE_SECONDS)
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if done.returncode or done.stdout:
            return "fault", say("doctor.hook_failed", cause=complaint or done.returncode, host=host)
    except (OSError, subprocess.TimeoutExpired) as error:
        return "fault", say("doctor.hook_failed", cause=error, host=host)
    ours, deadline = set(spool.names()) - earlier, time.monotonic() + PROBE_SECONDS
    while ours & set(spool.names()):
        if time.monotonic() > deadline:
            return "fault", say("doctor.no_worker")
        time.sleep(0.05)
    return "ok", say("doctor.worker")


def _switches(workspace: Workspace) -> Findings:
    settings = workspace.settings
    off = writing_off(settings, "extract.enabled")
    if off:
        yield "fault", say("doctor.switch_on", reason=off)
    elif pause := paused(workspace.project.root):
        yield "fault", pause
    else:
        yield "ok", say("doctor.switched_on")
        if no_dreams := switched_off(settings.dream_enabled, "dream.enabled"):
            yield "note", no_dreams


def _queue(workspace: Workspace) -> Findings:
    root = str(workspace.project.root)
    with Queue() as queue:
        jobs, aside = queue.open(root), queue.aside(root, workspace.memory.ledger.handled(CURSOR))
    faults = [say("doctor.retry", reason=why_undone(job)) for job in jobs if job.state == "failed"]
    faults += [batch.notice for batch in aside]
    yield from (("fault", fault) for fault in dict.fromkeys(faults))
    if not faults:
        yield "ok", say("doctor.queue", count=sum(job.state != "given_up" for job in jobs))
        for run in still_failing(workspace.memory.ledger.since(time.time() - WINDOW)):
            yield "note", say("doctor.last_failed", helper=run.helper, reason=run.reason)


def _model(workspace: Workspace) -> Findings:
    settings = workspace.settings
    for model in dict.fromkeys(
        choose(Request(), settings, own).model for own in (settings.extract_model, settings.dream_model)
    ):
        if model == EMBEDDED:
            yield "note", say("install.embedded")
            continue
        from ..agents.models.named import build_model  # this imports pydantic-ai, which takes a second

        build_model(model, settings)
        with Spend() as spend:
            spend.check(settings)
        yield "ok", say("doctor.model", model=model)


def _memory(workspace: Workspace) -> Findings:
    workspace.memory.check_writable()
    folder = workspace.memory.snapshot()
    if folder.index in folder.problems:
        raise DreamwardError("memory.unreadable_index", problem=folder.problems[folder.index])
    yield "ok", f"{workspace.location.directory} ({workspace.location.why})"
    notes = [*workspace.notes, *of_files(folder), *untidy(workspace.memory, folder)]
    yield from (("note", note) for note in notes)
