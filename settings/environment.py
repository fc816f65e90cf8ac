"""The two variables that the hook reads too. It cannot afford a library for the default home: that doubles its cost."""

import os
import sys


def chosen_home() -> str:
    return os.path.expanduser(os.environ.get("DREAMWARD_HOME") or os.path.join(_user_data(), "dreamward"))


def is_disabled() -> bool:
    return os.environ.get("DREAMWARD_DISABLE", "").strip().lower() not in ("", "0", "false", "no", "off")


def _user_data() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or r"~\AppData\Local"
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    named = os.environ.get("XDG_DATA_HOME", "")
    return named if os.path.isabs(named) else "~/.local/share"
