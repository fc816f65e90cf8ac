"""Getting a model's files from the Hugging Face hub, once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from huggingface_hub import constants

from ...settings.errors import DreamwardError
from ...settings.progress import report

MEGABYTE = 10**6


def files_of(model: str, *names: str) -> list[str]:
    """Where the files lie in the hub's cache. Only a missing one is downloaded."""
    return [_cached(model, name) or _download(model, name, names) for name in names]


@contextmanager
def loading(model: str) -> Iterator[None]:
    try:
        yield
    except (DreamwardError, ImportError):
        raise
    except Exception as error:  # tokenizers and onnxruntime raise nothing more exact
        raise DreamwardError("search.damaged_model", model=model, folder=_folder(model), cause=_brief(error)) from None


def _folder(model: str) -> str:
    return os.path.join(constants.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))


def _cached(model: str, name: str) -> str | None:
    """By the cache's documented layout, as importing the hub's own look-up takes longer than a search."""
    try:
        with open(os.path.join(_folder(model), "refs", "main"), encoding="ascii") as reference:
            file = os.path.join(_folder(model), "snapshots", reference.read().strip(), name)
    except (OSError, ValueError):
        return None
    return file if os.path.isfile(file) else None


def _download(model: str, name: str, names: tuple[str, ...]) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        """In place of the hub's own bar, which would also be drawn beside --json."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report("downloading", int(self.n // MEGABYTE), int((self.total or 0) // MEGABYTE))

    report("downloading")
    try:
        get_hf_file_metadata(hf_hub_url(model, name), token=False)  # fails at once, where a download retries for long
        return hf_hub_download(model, name, token=False, tqdm_class=Reporting)
    except Exception as error:  # its HTTP client, and so the errors, differ between releases
        cause = _brief(error.__cause__ or error)
        raise DreamwardError("search.no_model", model=model, files=" ".join(names), cause=cause) from None
    finally:
        report("searching")


def _brief(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")[:300] or type(error).__name__
