"""`doctor`."""

from dataclasses import asdict

from ..hosts.doctor import examine
from ..policies.secrets.filter import redact
from ..settings.messages import say
from .base import Where, command
from .output import line, print_json

COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@command("doctor")
def doctor(where: Where) -> int:
    with where.working("checking"):
        checks = list(examine(where.folder, where.memory_dir))
    passed = all(check.result != "fault" for check in checks)
    if where.as_json:
        print_json({"passed": passed, "checks": [asdict(check) | {"detail": redact(check.detail)} for check in checks]})
    else:
        for check in checks:
            line(f"{say(f'doctor.{check.result}')} {check.link}: {check.detail}", COLOURS[check.result])
    return 0 if passed else 1
