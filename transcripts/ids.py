"""Ids for messages to which the host gives none that is unique."""

import hashlib
import json
from collections import Counter

ID_LENGTH = 32


class Ids:
    """The same facts give the same id in any file, such as a fork. A repeat within one file gets another."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def of(self, *facts: str) -> str:
        key = _digest(*facts)
        self._seen[key] += 1
        return _digest(key, str(self._seen[key]))


def _digest(*facts: str) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:ID_LENGTH]
