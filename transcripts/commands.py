"""Our own commands, which some hosts log as if they were a prompt. The hook has already obeyed them."""

import re

OUR_COMMAND = re.compile(r"[/$](?:dreamward-)?(?:dream|remember|memory|pause-memory)(?:\s|\Z)")
