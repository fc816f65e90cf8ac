"""The hosts, and every fact in which they differ. No other file lists them, or asks which one it has.

What is really code lies in a module that is named after the host, with `_` for `-`, in each of these packages:

    transcripts/       its log reader
    hosts/installers/  its installer
    agents/logins/     its login as a model, if it has a `login`
    recall/native/     the files that it reads, if it `loads_instructions`

The hook imports this after every turn, so it imports nothing.
"""


class Host:
    """No dataclass, for importing that module would double the hook's cost."""

    name: str
    """As in `dreamward install NAME`, `dreamward-hook NAME` and `--model NAME`."""
    title: str
    program: str
    """Its own, on the PATH."""
    home: str
    """Where it keeps its settings, unless `home_variable` names another folder."""
    home_variable: str
    logs: str
    """The folder of its conversations' logs, in its home."""

    login: str = ""
    """How it serves as a model. Its `program` answers one call without tools; its `provider` is called directly."""
    loads_instructions: bool = False
    """Whether it reads instruction files or skills by itself. If not, it is given all of them."""
    shares_memory: bool = False
    """Whether it reads Claude Code's memory folder, which `install` then offers to share."""
    most_bytes: float = float("inf")
    """It cuts off a longer text from the hook."""
    command_signs: str = "/"
    """The characters with which a prompt calls a command."""
    has_sandbox: bool = True
    """If so, its model writes without asking only in the project."""
    logs_its_sandbox: bool = False
    """Whether it takes its log to tell that it runs read-only."""
    touching_tools: str = ""
    """With a table of hooks: the pattern for the tools that read or write files."""
    takes_hook_arguments: bool = False
    """With a table of hooks: whether an entry may list `args`, which no shell then reads."""
    call_id_key: str = ""
    """If its MCP requests name the tool call and not the conversation: under which key of their `_meta`."""
    compaction_settings: tuple[str, ...] = ()
    """If our plugin can have it compact a conversation: its own settings for how many tokens are kept."""

    def __init__(self, **facts: object) -> None:
        if unknown := facts.keys() - Host.__annotations__.keys():
            raise TypeError(unknown)
        vars(self).update(facts)

    def module_in(self, package: str | None) -> str:
        """The name under which its code in that package is imported."""
        return f"{package}.{self.name.replace('-', '_')}"


_TABLE = (
    Host(
        name="claude-code",
        title="Claude Code",
        program="claude",
        home="~/.claude",
        home_variable="CLAUDE_CONFIG_DIR",
        logs="projects",
        login="program",
        loads_instructions=True,
        shares_memory=True,
        most_bytes=10_000,
        touching_tools="Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
        takes_hook_arguments=True,
        call_id_key="claudecode/toolUseId",
    ),
    Host(
        name="codex",
        title="Codex",
        program="codex",
        home="~/.codex",
        home_variable="CODEX_HOME",
        logs="sessions",
        login="program",
        loads_instructions=True,
        most_bytes=10_000,
        command_signs="/$",
        logs_its_sandbox=True,
        touching_tools="Bash|apply_patch",
    ),
    Host(
        name="dsh",
        title="DSH",
        program="dsh",
        home="~/.dsh",
        home_variable="DSH_HOME",
        logs="sessions",
        login="provider",
        loads_instructions=True,
        logs_its_sandbox=True,
        compaction_settings=("compaction-basic.retainTokens", "compaction-basic.maxTokens"),
    ),
    Host(
        name="pi",
        title="Pi",
        program="pi",
        home="~/.pi/agent",
        home_variable="PI_CODING_AGENT_DIR",
        logs="sessions",
        login="program",
        loads_instructions=True,
        has_sandbox=False,
        compaction_settings=("compaction.keepRecentTokens", "compaction.reserveTokens"),
    ),
)

HOSTS = {host.name: host for host in _TABLE}
NO_HOST = Host(name="")
"""For a context that is only shown: it loads nothing by itself, and has room for everything."""
