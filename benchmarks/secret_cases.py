"""Seeded secrets and look-alikes, made from the templates in `fixtures/secrets/`.

A slot such as `{hex:32}` or `{password}` is filled at run time, so nothing that looks like a real secret is committed.
`{_}` stands for nothing. It breaks up a fixed part, such as a private key's first line, that a scanner would report.
"""

import base64
import json
import re
import string
import tomllib
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

TEMPLATES = Path(__file__).parents[1] / "fixtures" / "secrets"

B62 = string.ascii_letters + string.digits
ALPHABETS = {
    "b32": string.ascii_uppercase + "234567",
    "b36": string.ascii_lowercase + string.digits,
    "b62": B62,
    "b64": B62 + "+/",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_letters,
    "url": B62 + "-_",
}
WORDS = [
    "anchor", "badger", "cactus", "dragon", "falcon", "ginger", "harbor", "jungle", "kitten", "lantern", "mango",
    "nebula", "orchid", "pepper", "quartz", "rocket", "summer", "tiger", "velvet", "walrus", "winter", "zephyr",
]  # fmt: skip


@dataclass(frozen=True)
class Case:
    template: str
    text: str
    values: list[str]  # what the slots were filled with


def cases(split: str, label: str, *, seed: int, each: int) -> Iterator[Case]:
    """`each` cases for every template of a split. `label` is `secrets` or `look_alikes`."""
    random = Random(seed)
    for template in tomllib.loads((TEMPLATES / f"{split}.toml").read_text(encoding="utf-8"))[label]:
        for _ in range(each):
            yield fill(template, random)


def fill(template: str, random: Random) -> Case:
    values: list[str] = []

    def value(slot: re.Match[str]) -> str:
        values.append(_chars(random, ALPHABETS[slot[1]], int(slot[2])) if slot[2] else MAKERS[slot[1]](random))
        return values[-1]

    slots = rf"\{{({'|'.join([*ALPHABETS, *MAKERS])})(?::(\d+))?\}}"
    return Case(template, re.sub(slots, value, template).replace("{_}", ""), values)


def _chars(random: Random, alphabet: str, count: int) -> str:
    return "".join(random.choices(alphabet, k=count))


def _strong(random: Random) -> str:
    """A password that meets a site's rules: made up by a person, or by a password manager."""
    word, other = random.sample(WORDS, 2)
    number, symbol = random.randint(10, 2030), random.choice("!@#$%&*")
    return random.choice([
        f"{word.title()}{number}{symbol}",
        f"{word.title()}{symbol}{number}",
        f"{word.title()}{other.title()}{number}",
        f"{word.title().translate(str.maketrans('aeio', '@310'))}{symbol}{other}{number % 100}",
        _chars(random, B62, random.randint(12, 24)),
        _chars(random, B62, 2) + _chars(random, B62 + "!@#$%^&*-_", random.randint(10, 18)),
        _chars(random, B62, 4) + symbol + _chars(random, B62 + "+?~.", random.randint(4, 9)) + str(number % 10),
        random.choice(["Aa", "Qwer", "Abc", "Zxc", word]) + symbol + random.choice(["123456", "1234", "2025", "888"]),
    ])  # fmt: skip


def _password(random: Random) -> str:
    """One in three is weak."""
    word, other = random.sample(WORDS, 2)
    number = random.randint(1, 9999)
    weak = [f"{word}{number}", f"{word}-{other}-{number % 100}", _chars(random, ALPHABETS["b36"], 12)]
    weak += [f"{word.title()}{number % 100}", f"{word}_{other}{number}"]
    return random.choice(weak) if random.random() < 1 / 3 else _strong(random)


def _jwt(random: Random) -> str:
    parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": _chars(random, B62, 12), "exp": random.getrandbits(31)}]
    raw = [*(json.dumps(part).encode() for part in parts), random.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in raw)


MAKERS: dict[str, Callable[[Random], str]] = {
    "basic": lambda random: base64.b64encode(f"{random.choice(WORDS)}:{_password(random)}".encode()).decode(),
    "encoded": lambda random: base64.b64encode(f"TOKEN=ghp_{_chars(random, B62, 36)}".encode()).decode(),
    "jwt": _jwt,
    "password": _password,
    "phrase": lambda random: " ".join(random.sample(WORDS, 4)),
    "strong": _strong,
    "uuid": lambda random: str(uuid.UUID(int=random.getrandbits(128), version=4)),
    "word": lambda random: "".join(random.sample(WORDS, 2)),
}
