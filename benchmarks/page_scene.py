"""A made-up project with a month of history, for pictures of the page. Its runs go through the real commit."""

import random
import time
from datetime import date, timedelta
from pathlib import Path
from unittest import mock

from dreamward.agents.contexts.editor import Editor
from dreamward.agents.journal.keeper import Keeper
from dreamward.agents.models.spend import Spend
from dreamward.agents.person.editing import pin
from dreamward.agents.scopes import personal_location
from dreamward.agents.workspace import Workspace, open_workspace, workspace_at
from dreamward.memory.cards.operations import Operation
from dreamward.memory.format.topic import compose
from dreamward.memory.run import Run
from dreamward.policies.verdict import Denied
from dreamward.settings.messages import language, say

HOUR = 3600
PROJECT = {
    "CLAUDE.md": "# Storefront\n\nSee @docs/architecture.md.\n\n" + "Run the tests before each commit.\n" * 30,
    "docs/architecture.md": "The shop is a web app and a checkout service.\n" * 60,
    ".claude/rules/style.md": "Prefer small functions.\n" * 12,
    ".claude/rules/migrations.md": "---\npaths: db/migrations/**\n---\n" + "A migration must be reversible.\n" * 9,
    ".claude/skills/release/SKILL.md": "---\nname: release\ndescription: Cut and publish a release.\n---\nSteps.\n",
}
# Name: type, and the statement in English and in Chinese.
FACTS = {
    "package-manager": ("feedback", "Use `pnpm` in this repo, never `npm`.", "这个仓库用 `pnpm`，不要用 `npm`。"),
    "release-day": ("project", "Releases ship on Tuesdays, after the smoke test.", "每周二在冒烟测试之后发布。"),
    "old-ci": ("project", "CI runs on the old build server.", "CI 在旧的构建服务器上运行。"),
    "dashboards": ("reference", "Checkout latency is on the Payments dashboard.", "结账延迟见“支付”仪表盘。"),
    "real-database": ("feedback", "Integration tests use a real database.", "集成测试用真实数据库。"),
    "prices": ("project", "Prices are stored in cents, as integers.", "价格以分为单位，用整数存储。"),
    "short-answers": ("user", "Prefers short answers, with the command first.", "喜欢简短的回答，命令放在最前面。"),
    "thursdays": ("project", "Releases ship on Thursdays, after the smoke test.", "每周四在冒烟测试之后发布。"),
    "feature-flags": ("feedback", "New checkout code goes behind a feature flag.", "新的结账代码要放在功能开关之后。"),
    "real-queue": ("feedback", "Integration tests use a real database and queue.", "集成测试用真实数据库和队列。"),
}  # fmt: skip


def words(name: str) -> str:
    return FACTS[name][1 + (language() == "zh")]


def commit(workspace: Workspace, hours: float, helper: str, files: dict[str, str | None], **record: object) -> None:
    """`files` gives each memory the name of its fact, or None to delete it."""
    with mock.patch("time.time", return_value=time.time() - hours * HOUR):
        usage = {"requests": 3, "input_tokens": 4200 + int(hours * 37), "output_tokens": 310}
        run = Run(helper, started=time.time(), model="anthropic:claude-haiku-4-5", usage=usage, cost=0.012, **record)
        draft = workspace.memory.draft(run)
        for name, fact in files.items():
            if fact is None:
                draft.delete(f"{name}.md", say("dream.duplicate_of", path="release-day.md"))
                continue
            draft.write(f"{name}.md", compose(name, words(fact), FACTS[fact][0], words(fact)))
            if helper == "extract":
                draft.cite(f"{name}.md", words(fact).replace("`", ""))
        workspace.memory.commit(draft)


def keep_journal(workspace: Workspace) -> None:
    keeper, conversation = Keeper(workspace), "7c1e52d0"
    for name in ("feature-flags", "real-queue"):
        keeper.scratch("add", words(name))
    keeper.scratch("done", words("real-queue"))
    editor, model = (
        Editor(workspace.settings, conversation),
        Editor(workspace.settings, conversation, "update_session_memory"),
    )
    editor.change(Operation.of("set", "requirements", title="pnpm", text=words("package-manager")), "work")
    editor.change(Operation.of("set", "memories", title="CI", text=words("old-ci")), "work")
    model.change(Operation.of("set", "identity", text=words("short-answers")), "chat")


def build(project: Path) -> None:
    for path, text in PROJECT.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    with open_workspace(project) as workspace:
        with mock.patch("time.time", return_value=time.time() - 200 * HOUR):
            keep_journal(workspace)
        for name in ("prices", "thursdays"):
            Keeper(workspace).log(words(name))
        for hours, name in ((120, "package-manager"), (96, "release-day"), (75, "old-ci"), (50, "dashboards")):
            commit(workspace, hours, "extract", {name: name})
        with mock.patch("time.time", return_value=time.time() - 100 * HOUR):
            pin(workspace.memory, "package-manager.md", True)
        commit(workspace, 30, "extract", {"real-database": "real-database"})
        denial = Denied("write.pinned", path="package-manager.md")
        denied = [{"tool": "memory_edit", "rule": denial.verdict.rule, "reason": str(denial)}]
        commit(workspace, 7, "dream", {"old-ci": None}, denied=denied)
        with workspace_at(workspace.project, personal_location()) as personal:
            commit(personal, 3.2, "extract", {"short-answers": "short-answers"})
        commit(workspace, 2.4, "extract", {"release-day": "thursdays"})
        commit(workspace, 1.1, "extract", {"prices": "prices"})
        commit(workspace, 2, "extract", {"feature-flags": "feature-flags"}, holds=["suggestion"])
        commit(workspace, 0.6, "extract", {"real-database": "real-queue"}, holds=["suggestion"])
    chance = random.Random(3)
    with Spend() as spend:
        for day in (date.today() - timedelta(back) for back in range(30)):
            requests = chance.randint(60, 330) if day.weekday() < 5 else chance.randint(20, 70)
            with mock.patch("dreamward.agents.models.spend._today", day.isoformat):
                spend._add(requests, requests * 1531, requests * 0.0019)
