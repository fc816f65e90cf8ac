"""The version of all that the library stores outside SQLite, in folders and on Temporal."""

from pathlib import Path

from ...settings.errors import DreamwardError

FORMAT = 1
MARK = "dreamward-format"
"""A root or a home without this file has format 1. A release that stores anything in another way writes it first."""


def check_folder(folder: Path) -> None:
    try:
        found = (folder / MARK).read_bytes().strip()
    except (FileNotFoundError, NotADirectoryError):
        return
    check_format(int(found) if found.isdigit() else "?", folder)


def check_format(found: object, of: object) -> None:
    if found != FORMAT:
        raise DreamwardError("library.newer_format", what=of, found=found, known=FORMAT)
