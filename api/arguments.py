"""Checks on what an application passes in, which its type checker may never have seen."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..settings.errors import InputError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_ADDRESS = re.compile(r"[\w.-]{2,}:\d+|\w{2,}://.*")


def wrong(name: str, expects: str) -> InputError:
    return InputError("library.bad_argument", name=name, expects=expects)


def checked_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise wrong(name, "str")
    return value.encode(errors="replace").decode()


def checked_count(limit: object) -> int:
    if type(limit) is not int or not 0 <= limit < 2**31:
        raise wrong("limit", "int >= 0")
    return limit


def checked_path(value: object, name: str, expects: str = "str | Path") -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise wrong(name, expects)
    return Path(value)


def checked_root(where: object) -> Path:
    root = checked_path(where, "where", "str | Path | Fleet")
    if isinstance(where, str) and _ADDRESS.fullmatch(where):
        raise InputError("library.an_address")
    if not str(where).strip() or any(map(os.path.isfile, (root, *root.parents))):
        raise InputError("library.bad_root", path=ascii(str(where)))
    return root


def checked_model(model: "Model | str | None") -> "Model | str | None":
    if not (model is None or isinstance(model, str) or hasattr(model, "request_stream")):
        raise wrong("model", "str | pydantic_ai.models.Model")
    return model
