// Calling dreamward-hook with the payloads that Claude Code would send. Nothing here throws into the host.
import { execFile, execFileSync } from "node:child_process";

const OPTIONS = { timeout: 70_000, windowsHide: true };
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

async function obey(payload, command, text) {
  const prompt = `/dreamward-${command} ${text ?? ""}`;
  const answer = await ask({ ...payload, hook_event_name: "UserPromptSubmit", prompt });
  return answer.reason ?? answer.systemMessage ?? "";
}
