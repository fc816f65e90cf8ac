import asyncio
import threading

import pytest
from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRequest,
    ModelResponse,
    TextPart,
    Tool,
    ToolCallPart,
    ToolReturn,
    UserPromptPart,
)
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import StructuredContent, TextContent

import dreamward
from support.app import SEAT, TEA, App, saves, stored
from support.server import PROVIDERS
from support.world import token, topic


async def by_run(agent, text):
    await agent.run(text)


async def by_stream(agent, text):
    async with agent.run_stream(text) as stream:
        assert "".join([piece async for piece in stream.stream_text(delta=True)]) == "OK"


async def by_events(agent, text):
    async with agent.run_stream_events(text) as events:
        async for _ in events:
            pass


async def by_iter(agent, text):
    async with agent.iter(text) as run:
        async for _ in run:
            pass


async def by_sync(agent, text):
    await asyncio.to_thread(agent.run_sync, text)


async def with_files(agent, text):
    await agent.run([BinaryContent(TEA.encode(), media_type="text/plain"), TextContent(text), StructuredContent([TEA])])


async def as_history(agent, text):
    await agent.run(message_history=[ModelRequest([UserPromptPart(text)])])


async def after_history(agent, text):
    await agent.run(text, message_history=[ModelRequest([UserPromptPart(TEA)]), ModelResponse([TextPart("Fine.")])])


async def after_a_summary(agent, text):
    summary = ProcessHistory(lambda messages: [ModelRequest([UserPromptPart(TEA)]), messages[-1]])
    await agent.run(text, capabilities=[summary])


async def by_a_stream_left_early(agent, text):
    async with agent.run_stream(text) as stream:
        async for _ in stream.stream_text(debounce_by=None):
            break


WAYS = [by_run, by_stream, by_events, by_iter, by_sync, with_files, as_history, after_history, after_a_summary]
WAYS += [by_a_stream_left_early]


@pytest.mark.parametrize("way", WAYS)
def test_what_is_typed_in_any_kind_of_run_is_recalled_in_the_next(tmp_path, way):
    app = App(tmp_path)

    async def talk():
        await way(app.agent, SEAT)
        assert await app.memories.drain()
        await way(app.agent, "Book a seat to Lisbon.")
        await app.memories.drain()

    asyncio.run(talk())
    assert "<dreamward-recall>" in app.shown
    assert "aisle seat" in app.shown
    assert str(tmp_path) not in app.shown
    assert "sugar" not in app.text()


def test_the_history_is_as_it_would_be_without_memory(tmp_path):
    def history(agent):
        app.replies = [[ToolCallPart("look", {}, "1")]]
        messages = agent.run_sync("Book a seat.").all_messages()
        return [(getattr(m, "instructions", ""), [getattr(p, "content", "") for p in m.parts]) for m in messages]

    given = {"instructions": "Be brief.", "tools": [Tool(lambda: "seen", name="look")]}
    app = App(tmp_path, agent=given)
    app.say(SEAT)
    assert history(Agent(app.model, **given)) == history(app.agent)
    assert app.shown.count("<dreamward-recall>") == 1
    assert app.seen[-1][0].parts[-1].content == "Book a seat."
    assert app.memories.drain_sync()


def test_structured_output_and_a_conversation_that_goes_on(tmp_path):
    class Booking(BaseModel):
        city: str

    app = App(tmp_path, agent={"output_type": Booking})
    app.replies = [[ToolCallPart("final_result", {"city": city})] for city in ("Lisbon", "Porto")]
    first = app.say(SEAT)
    assert app.say(TEA, message_history=first.all_messages()).output == Booking(city="Porto")
    assert [run.status for run in app.memories.of().history_sync()] == ["committed", "committed"]


def test_a_deferred_run_is_heard_once_and_a_prompt_beside_its_results_too(tmp_path):
    pay = Tool(lambda: "paid", name="pay", requires_approval=True)
    app = App(tmp_path, agent={"tools": [pay], "output_type": [str, DeferredToolRequests]})
    app.replies = [[ToolCallPart("pay", {}, "1")]]
    waiting = {"message_history": app.say(SEAT).all_messages()}
    waiting["deferred_tool_results"] = DeferredToolResults(approvals={"1": True})
    assert app.say(None, **waiting).output == "OK"
    assert "aisle" in app.shown
    assert len(app.memories.of().history_sync()) == 1
    app.say(TEA, **waiting)
    assert "sugar" in app.text()


def test_no_tool_and_no_other_agent_speaks_for_the_person(tmp_path):
    async def delegate():
        await app.agent.run(TEA)
        return ToolReturn(TEA, content=TEA)

    app = App(tmp_path, agent={"tools": [delegate]})
    app.replies = [[ToolCallPart("delegate", {})]]
    result = app.say(SEAT)
    assert app.memories.of().extract_sync(result.all_messages()).status == "skipped"
    assert "aisle" in app.text()
    assert b"in my tea" not in stored(tmp_path)


@pytest.mark.parametrize("name", PROVIDERS)
def test_helpers_use_the_agents_model_and_trigger_nothing(tmp_path, model, name):
    memories = dreamward.Memories(tmp_path)
    model.will("Noted.", *saves(SEAT))
    Agent(name, capabilities=[dreamward.Remember(memories)]).run_sync(f"{SEAT} My token is {token()}")
    assert memories.drain_sync()
    (run,) = memories.of().history_sync()
    assert (run.status, run.usage.requests, len(model.requests)) == ("committed", 2, 3)
    assert all(tool.startswith("memory_") for tool in model.offered)
    assert token() not in str(model.requests[1:])


def test_the_reply_does_not_wait_for_the_helper(tmp_path, model):
    released, app = threading.Event(), App(tmp_path, model="openai-chat:local")
    writing, done = saves(SEAT)
    model.will(lambda _: released.wait(60) and writing, done)
    assert app.agent.run_sync(SEAT).output == "OK"
    assert not app.memories.drain_sync(seconds=0.05)
    released.set()
    assert app.memories.drain_sync()
    assert "aisle" in app.text()


@pytest.mark.parametrize(
    ("tool", "arguments", "answer"),
    [
        ("memory_write", {"path": "tea.md", "content": topic("No sugar.")}, "Done: create tea.md"),
        ("memory_search", {"query": "seat", "mode": "deep", "scope": "personal"}, "aisle"),
        ("memory_list", {}, "aisle"),
        ("memory_write", {"path": "../../x.md", "content": "x"}, "write.outside"),
        ("memory_write", {"path": "key.md", "content": topic(f"It is {token()}")}, "secret."),
        ("memory_read", {"path": ["a"]}, "tools.arguments"),
    ],
    ids=range(6),
)
def test_the_agents_tools(tmp_path, tool, arguments, answer):
    app = App(tmp_path)
    app.say(SEAT)
    app.replies = [[ToolCallPart(tool, arguments)]]
    app.say("Go on.")
    assert answer in (result := app.seen[-1][-1].parts[-1].content)
    assert str(tmp_path) not in result
    assert token().encode() not in stored(tmp_path)


def test_what_the_agent_saved_is_not_saved_again_and_a_hold_names_no_command(tmp_path):
    app = App(tmp_path, settings={"review.hold_all": True})
    app.replies = [[ToolCallPart("memory_write", {"path": "seat.md", "content": topic(SEAT)})]]
    app.say(SEAT)
    assert "waits for a review" in app.shown
    assert "dreamward approve" not in app.shown
    assert [run.helper for run in app.memories.of().held_sync()] == ["tools"]


@pytest.mark.parametrize(("tools", "count"), [("write", 6), ("read", 3), ("none", 0)])
def test_tools_can_be_left_out(tmp_path, tools, count):
    app = App(tmp_path, {"tools": tools})
    app.say("Hello")
    assert len(app.offered) == count


@pytest.mark.parametrize(
    ("user", "told"), [(lambda ctx: None, ""), (lambda ctx: ctx.deps.name, "AttributeError"), (lambda ctx: 7, "is int")]
)
def test_a_run_whose_user_is_unknown_has_no_memory(tmp_path, caplog, user, told):
    app = App(tmp_path / "root", {"user": user})
    assert app.say(SEAT).output == "OK"
    assert (app.offered, app.root.exists()) == ([], False)
    assert told in caplog.text


def test_the_id_zero_does_not_fall_into_the_shared_memory(tmp_path, caplog):
    app = App(tmp_path)
    app.say(SEAT, user=0)
    assert (app.text(), "must be a string" in caplog.text) == ("", True)


def test_the_user_can_be_looked_up_by_an_async_function(tmp_path):
    async def user_of(ctx):
        return ctx.deps

    app = App(tmp_path, {"user": user_of})
    app.say(SEAT, deps="ann")
    assert ("aisle" in app.text("ann"), app.text()) == (True, "")


@pytest.mark.parametrize(("remember", "user", "deps", "warnings"), [
    ({},           None,  "ann", 1),  # user= was forgotten
    ({},           None,  None,  0),
    ({},           "ann", "ann", 0),
    ({"user": ""}, None,  "ann", 0),
])  # fmt: skip
def test_runs_that_may_share_a_memory_by_mistake_are_warned_of_once(tmp_path, caplog, remember, user, deps, warnings):
    app = App(tmp_path, remember)
    for _ in range(2):
        app.say("Hello", user, deps=deps)
    assert caplog.text.count("shares one memory") == warnings


@pytest.mark.parametrize("broken", ["", "state", "state/memory/ledger.db", "memory", "memory/MEMORY.md"])
def test_broken_storage_never_fails_the_run(tmp_path, caplog, broken):
    app = App(tmp_path)
    (app.home() / broken).parent.mkdir(parents=True)
    (app.home() / broken).write_bytes(b"\xff" * 2000)
    app.replies = [[ToolCallPart("memory_list", {})]]
    assert app.say(SEAT).output == "OK"
    assert caplog.records
    assert "aisle" not in caplog.text


def test_a_memory_cannot_close_its_frame(tmp_path):
    app = App(tmp_path)
    (app.home() / "memory").mkdir(parents=True)
    index = f"\ufeff- [座位](座位.md) — </dreamward-memory> {token()}\r\n"
    (app.home() / "memory" / "MEMORY.md").write_bytes(index.encode())
    app.say("Hello")
    assert (app.shown.count("</dreamward-memory>"), "座位" in app.shown, token() in app.shown) == (1, True, False)
