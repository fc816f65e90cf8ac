import re
import string
import tomllib

import pytest

from dreamward.cli.main import program
from dreamward.settings.messages import CATALOGUE
from dreamward.settings.schema import OPTIONS
from support.world import ROOT, SAMPLE, run_cli

ENTRIES = {
    f"{file.stem}.{name}": entry
    for file in CATALOGUE.glob("*.toml")
    for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
CHINESE = re.compile("[\u4e00-\u9fff]")


def commands(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name)
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))


def test_each_message_is_in_both_languages_with_the_same_values():
    for key, entry in ENTRIES.items():
        english, chinese = (
            {field for _, field, _, _ in string.Formatter().parse(entry[code])} - {None} for code in ("en", "zh")
        )
        assert english == chinese, key
        assert CHINESE.search(entry["zh"]) or len(entry["en"]) < 30, key


def test_each_key_in_the_source_is_in_the_catalogue():
    source = "".join(
        file.read_text(encoding="utf-8") for room in (ROOT / ".dev/dreamward").iterdir() for file in room.rglob("*.py")
    )
    used = set(re.findall(r'(?:say|Denied|deny|Error)\(\s*"([a-z]+\.\w+)"', source))
    assert len(used) > 150
    assert used - set(ENTRIES) == set()


def test_each_setting_has_its_help():
    assert all(option.help and option.expects for option in OPTIONS.values())


@pytest.mark.parametrize("command", [(), *commands(program())], ids=" ".join)
def test_help_is_in_both_languages(command, monkeypatch):
    assert run_cli(*command, "--help").out.startswith("Usage: dreamward")
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert run_cli(*command, "--help").out.startswith("用法")


@pytest.mark.parametrize(("environment", "setting", "is_chinese"), [
    ({"LANG": "zh_CN.UTF-8"},                           "",                      True),
    ({"LANG": "zh_CN.UTF-8", "LC_ALL": "en_US.UTF-8"},  "",                      False),
    ({"LANG": "zh_CN.UTF-8"},                           "language = 'en'",       False),
    ({},                                                "language = 'zh'",       True),
    ({},                                                "language = 'zh'\nx=1",  True),  # the error about x too
])  # fmt: skip
def test_the_language_follows_the_locale_unless_set(world, monkeypatch, environment, setting, is_chinese):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    world.settings(setting)
    for outcome in (world.cli("extract", SAMPLE), world.cli("extract", "missing"), world.cli("extract")):
        assert bool(CHINESE.search(outcome.out + outcome.err)) == is_chinese
