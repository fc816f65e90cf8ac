"""One conversation's contexts, through the command line, the tools and the hook."""

from dreamward.hosts.tools.call import call_tool
from dreamward.memory.locations.scopes import conversation_folder

from .world import run_cli


class Cards:
    def __init__(self, talk, settings=""):
        self.talk, self.world, self.id = talk, talk.world, talk.id
        self.folder = conversation_folder(self.id)
        self.settings(settings)

    def settings(self, more):
        self.world.settings(f"memory.directory = '{self.world.memory}'\ncontexts.enabled = true\n{more}\n")

    def run(self, command, *arguments, conversation=None):
        options = ["--project", self.world.project, "--conversation", conversation or self.id]
        return run_cli("contexts", command, *options, *arguments)

    def cli(self, command, *arguments, code=0, conversation=None):
        outcome = self.run(command, "--json", *arguments, conversation=conversation)
        assert outcome.code == code, outcome
        return outcome.json

    def tool(self, name, **arguments):
        """The answer, and whether it is an error."""
        return call_tool(str(self.world.project), name, arguments, self.id)

    def texts(self, context, conversation=None):
        """Each card's text by its title or, if it has none, its section."""
        cards = self.cli("show", "--all", conversation=conversation)[context]
        return {card["title"] or card["section"]: card.get("text", card.get("information")) for card in cards}

    def given(self, event="UserPromptSubmit", **fields):
        """What the model is told."""
        answer = self.talk.hook(event, **{"prompt": "go on"} | fields)
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def item(category, text, mode="work", section="memories", **more):
    return {"target_mode": mode, "action": "upsert_item", "section": section, "category": category, "text": text} | more
