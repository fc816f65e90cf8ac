"""Our own commands, which some hosts log as if they were a prompt. The hook has already obeyed them."""

import re

NAMES = ("dream", "remember", "memory", "memory-import", "pause-memory")
PREFIX = "dreamward-"
"""Where the host or the person has a command of the same name, ours goes by this one."""

# `$memory is too low` speaks of a variable.
OUR_COMMAND = re.compile(
    rf"(?!\$(?:dream|memory)\s+\S)(?P<sign>[/$])(?P<prefix>{PREFIX})?(?P<name>{'|'.join(NAMES)})(?:\s+|\Z)"
)
