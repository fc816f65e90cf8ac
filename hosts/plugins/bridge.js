// Calling dreamward-hook with the payloads that Claude Code would send. Nothing here throws into the host.
import { execFile, execFileSync } from "node:child_process";

const OPTIONS = { timeout: 70_000, windowsHide: true, maxBuffer: 64 << 20 };
const TOUCHING = ["read", "write", "edit", "bash", "powershell", "pwsh", "str_replace_editor"];
const isHelper = Boolean(process.env.DREAMWARD_WORKER);

/** Resolves to the hook's answer. */
function ask(payload) {
  return new Promise((resolve, reject) => {
    const child = execFile(HOOK, [HOST], OPTIONS, (error, printed) => (error ? reject(error) : resolve(printed)));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((printed) => JSON.parse(printed || "{}"))
    .catch((error) => ({ systemMessage: `dreamward: ${error.message.trim()}. Run: dreamward doctor` }));
}

/** For the moment of exit, when nothing can be awaited. */
function tell(payload) {
  try {
    execFileSync(HOOK, [HOST], { ...OPTIONS, input: JSON.stringify(payload), stdio: ["pipe", "ignore", "ignore"] });
  } catch {} // the next conversation's start does the same work
}

/** Sends the payloads in turn, shows what is for the person, and resolves to what is for the model. */
async function contextFrom(payloads, show) {
  const texts = [];
  for (const payload of payloads.filter(Boolean)) {
    const answer = await ask(payload);
    if (answer.systemMessage) show(answer.systemMessage);
    texts.push(answer.hookSpecificOutput?.additionalContext);
  }
  return texts.filter(Boolean).join("\n\n");
}

async function obey(payload, command, text) {
  const prompt = `/dreamward-${command} ${text ?? ""}`;
  const answer = await ask({ ...payload, hook_event_name: "UserPromptSubmit", prompt });
  return answer.reason ?? answer.systemMessage ?? "";
}

/** The tools that the settings offer in this folder. */
async function toolsFor(payload) {
  return (await ask({ ...payload, hook_event_name: "DreamwardListTools" })).tools ?? [];
}

/** `percentUsed` is asked only if there is a threshold. */
async function shouldCompact(payload, tools, percentUsed) {
  if (!tools.some(({ name }) => name === "configure_context_compaction")) return false;
  const { now, percent } = await ask({ ...payload, hook_event_name: "DreamwardCompaction" });
  return now === true || (percent > 0 && (await percentUsed()) >= percent);
}

/** Both hosts take a tool's exception for its failure, and show it to the model. */
async function useTool(payload, name, input) {
  const answer = await ask({ ...payload, hook_event_name: "DreamwardCallTool", tool_name: name, tool_input: input });
  if (answer.is_error !== false) throw new Error(answer.text ?? answer.systemMessage);
  return answer.text;
}
