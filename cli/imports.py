"""The commands that bring Claude Code's memories into use: by copying them, or by sharing its folder."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..agents.imports.imported import Imported
from ..agents.imports.importing import import_memories, report
from ..agents.imports.whole import as_one_run
from ..agents.person import sharing
from ..memory.bring import Tally
from ..policies.secrets.filter import redact
from ..settings.errors import InputError
from ..settings.messages import say
from .base import DRY_RUN, Where, command
from .completion import folders
from .output import line, print_json, print_notes


@command("import", examples=["import --dry-run", "import all", "import --from okf ~/vault"])
@click.argument("which", type=click.Choice(["all"]), required=False, metavar="[all]")
@click.option("--from", "named", type=(str, str), metavar="KIND PATH", shell_complete=folders)
@DRY_RUN
def import_(where: Where, which: str | None, named: tuple[str, str] | None, dry_run: bool) -> int:
    if named and not named[1].strip():
        raise InputError("location.empty_path", option="--from")
    with where.working("copying"), where.workspace() as workspace:
        imported = import_memories(workspace, bool(which), dry_run, (named[0], Path(named[1])) if named else None)
        whole = as_one_run(workspace.memory, imported) if which or len(imported) != 1 else None
    if not where.as_json:
        line(report(imported, workspace.memory.folder, dry_run))
        if whole and sum(one.run.status == "committed" for one in imported) > 1:
            line(say("imports.together", run=whole.id))
    elif whole:
        totals = {name: sum(one.counts[name] for one in imported) for name in asdict(Tally())}
        more = {"notes": list(map(redact, whole.notes)), "projects": list(map(_as_json, imported))}
        print_json(whole.to_json() | totals | more)
    else:
        print_json(_as_json(imported[0]))
    return int(any(one.run.status == "failed" for one in imported))


@command("share")
@click.argument("switch", type=click.Choice(["on", "off"]), required=False, metavar="[on|off]")
def share(where: Where, switch: str | None) -> None:
    if where.memory_dir is not None:
        raise InputError("imports.share_project")
    location = sharing.share(where.project(), switch == "on") if switch else where.project().locate()
    if where.as_json:
        facts = {"shared": location.origin == "shared", "memory_dir": str(location.directory), "why": location.why}
        print_json(facts | {"notes": location.notes})
    else:
        line(say("imports.folder_is", folder=location.directory, why=location.why))
        print_notes(location.notes)


def _as_json(one: Imported) -> dict[str, Any]:
    places = {"source": str(one.source), "memory_dir": str(one.target)}
    return one.run.to_json() | one.counts | places | {"notes": list(map(redact, one.run.notes))}
