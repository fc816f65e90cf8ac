"""Remember beside the agent's other parts."""

import asyncio

import pytest
from pydantic_ai import Agent, FunctionToolset, TextOutput, Tool, ToolCallPart, UserError
from pydantic_ai.capabilities import PrepareTools, ProcessHistory

from dreamward import DreamwardError, Remember
from support.app import SEAT, TEA, App


@pytest.mark.parametrize("order", [1, -1])
def test_memory_stays_out_of_a_processed_history(tmp_path, order):
    app, history = App(tmp_path), []
    app.say(SEAT)
    app.agent = Agent(app.model, capabilities=[Remember(app.memories), ProcessHistory(lambda m: m[-9:])][::order])
    for _ in range(3):
        history = app.say("Book a seat.", message_history=history).all_messages()
        assert (app.shown.count("<dreamward-memory>"), "aisle" in str(history)) == (1, False)


def team(app):
    return Remember(app.memories, user="team")


async def no_writing(ctx, tools):
    return [tool for tool in tools if tool.name != "memory_write"]


@pytest.mark.parametrize(("on_agent", "on_run", "is_own", "count", "warnings"), [
    (lambda app: [],                               lambda app: [],           True,  6,  1),
    (lambda app: [team(app)],                      lambda app: [],           False, 6,  1),
    (lambda app: [team(app)],                      lambda app: [team(app)],  True,  6,  None),
    (lambda app: [],                               lambda app: [team(app)],  False, 6,  None),
    (lambda app: [team(app).prefix_tools("team")], lambda app: [],           False, 12, 0),
    (lambda app: [PrepareTools(no_writing)],       lambda app: [],           True,  5,  1),
])  # fmt: skip
def test_a_tools_name_goes_to_the_agents_own_and_then_to_the_first(
    tmp_path, caplog, on_agent, on_run, is_own, count, warnings
):
    app, own = App(tmp_path), [Tool(lambda query: "Their own", name="memory_search")] * is_own
    app.say(SEAT)
    app.agent = Agent(app.model, tools=own, capabilities=[Remember(app.memories), *on_agent(app)])
    for _ in range(2):
        app.replies = [[ToolCallPart("memory_search", {"query": "seat"})]]
        assert app.say("Go on.", capabilities=on_run(app)).output == "OK"
        assert ("Their own" if is_own else "aisle") in app.seen[-1][-1].parts[-1].content
    assert len(app.offered) == count
    assert warnings in (None, caplog.text.count("prefix_tools"))


def test_a_clash_costs_a_prefixed_memory_no_tool_and_one_among_their_own_still_raises(tmp_path):
    app, own = App(tmp_path), Tool(lambda: "Their own", name="memory_search")
    app.agent = Agent(app.model, tools=[own], capabilities=[Remember(app.memories), team(app).prefix_tools("team")])
    app.say("Go on.")
    assert (len(app.offered), "team_memory_search" in app.offered) == (12, True)
    with pytest.raises(UserError, match="memory_search"):
        app.say("Go on.", toolsets=[FunctionToolset([own])])


@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("starter", ["output function", "validator", "history processor", "run without memory"])
def test_a_run_that_another_starts_is_not_the_persons(tmp_path, starter, is_streamed):
    async def hand_off(given: str) -> str:
        await app.agent.run(TEA)
        return given

    async def main():
        if is_streamed:
            async with outer.run_stream(SEAT) as stream:
                await stream.get_output()
        else:
            await outer.run(SEAT)
        await app.memories.drain()

    app, is_known = App(tmp_path), starter != "run without memory"
    parts = [ProcessHistory(hand_off)] * (starter == "history processor")
    parts += [Remember(app.memories, user=lambda ctx: "" if is_known else None)]
    output = str if starter in ("validator", "history processor") else TextOutput(hand_off)
    outer = Agent(app.model, output_type=output, capabilities=parts)
    if starter == "validator":
        outer.output_validator(hand_off)
    asyncio.run(main())
    assert len(app.seen) > 1
    assert ("aisle" in app.text(), "sugar" in app.text()) == (is_known, False)


def test_an_end_users_errors_name_methods_and_no_command(tmp_path):
    memory = App(tmp_path).memories.of()
    run = memory.extract_sync(SEAT)
    memory.undo_sync(run)
    with pytest.raises(DreamwardError, match=r"history\(\)"):
        memory.undo_sync("abcdef")
    with pytest.raises(DreamwardError, match=r"held\(\)"):
        memory.approve_sync(run)
    assert "undo()" in memory.undo_sync(run).reason
