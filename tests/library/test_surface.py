"""What an editor, a type checker and the manual show of the library."""

import dataclasses
import inspect
import pickle
import re
import tomllib
from string import Formatter

import pytest
from pydantic_ai.capabilities import AbstractCapability

import dreamward
from dreamward.policies.secrets.filter import redact
from dreamward.settings.messages import CATALOGUE
from support.world import ROOT

MANUAL = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("library.md", "fleet.md"))
INHERITED = {"Remember": AbstractCapability, "DreamwardError": Exception, "InputError": Exception}


def own_names(name):
    found = set(dir(getattr(dreamward, name))) - set(dir(INHERITED.get(name, object)))
    return sorted(member for member in found if not member.startswith("_"))


@pytest.mark.parametrize("name", dreamward.__all__)
def test_all_that_dir_shows_is_in_the_manual_and_has_help(name):
    exported = getattr(dreamward, name)
    assert f"`{name}" in MANUAL
    assert not exported.__doc__.startswith(f"{name}(")  # which is what a dataclass makes up
    for member in own_names(name):
        assert re.search(rf"[`.]{member.removesuffix('_sync')}[`(]", MANUAL), member
        found = inspect.getattr_static(exported, member)
        if inspect.isroutine(found) or isinstance(found, property | classmethod):
            assert found.__doc__, member
        else:
            assert any(re.search(rf"\b{member}[,:]", base.__doc__ or "") for base in exported.__mro__), member


@pytest.mark.parametrize("name", ["Cage", "Fleet", "Memories", "Memory", "Remember"])
def test_options_are_keywords_and_what_is_awaited_has_a_twin(name):
    exported = getattr(dreamward, name)
    methods = {member: found for member in own_names(name) if callable(found := getattr(exported, member))}
    for member, method in {"__init__": exported.__init__, **methods}.items():
        parameters = inspect.signature(method).parameters.values()
        optional = [one.name for one in parameters if one.default is not one.empty and one.kind is not one.KEYWORD_ONLY]
        assert optional == {"of": ["user"], "of_project": ["project"]}.get(member, [])
        assert inspect.iscoroutinefunction(method) == (f"{member}_sync" in methods)


def test_objects_show_no_more_than_their_classes_and_results_can_gain_fields(tmp_path):
    memories = dreamward.Memories(tmp_path)
    memory = memories.of()
    run = memory.remember_sync("I take my tea black.")
    results = [
        run,
        run.usage,
        run.changes[0],
        *memory.topics_sync(),
        *memory.search_sync("tea"),
        memory.judge_sync("ls"),
    ]
    for made in (memories, memory, dreamward.Cage(memory), dreamward.InputError("library.how_to_open"), *results):
        assert [name for name in set(dir(made)) - set(dir(type(made))) if not name.startswith("_")] == []
    assert all(field.kw_only for result in results for field in dataclasses.fields(result))
    assert set(pickle.loads(pickle.dumps(results))) == set(results)


@pytest.mark.parametrize(("error", "text", "key"), [
    (dreamward.InputError("library.bad_user", kind="int"), "this is int", "library.bad_user"),
    (dreamward.DreamwardError("payment.failed"),           "payment",     ""),
    (dreamward.DreamwardError("Raised by a mock."),        "by a mock.",  ""),
])  # fmt: skip
def test_an_error_can_cross_processes_and_be_made_in_a_test(error, text, key):
    again = pickle.loads(pickle.dumps(error))
    assert (type(again), text in str(again), again.key) == (type(error), True, key)


def catalogue(section):
    return tomllib.loads((CATALOGUE / f"{section}.toml").read_text(encoding="utf-8"))


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("entry", [entry for entry in catalogue("library") if entry.startswith("for_")])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_end_users_message_stands_for_one_that_exists_and_is_not_taken_for_a_secret(entry, language):
    _, section, name = entry.split("_", 2)
    text = catalogue("library")[entry][language]
    assert blanks(text) <= blanks(catalogue(section)[name][language])
    assert not re.search("`dreamward| --", text)
    said = text.format(**dict.fromkeys(blanks(text), "4ffc3023"))
    assert redact(said) == said
