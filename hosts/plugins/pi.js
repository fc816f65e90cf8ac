import { createHash } from "node:crypto";

const CHANGING_TOOLS = ["write", "edit", "bash", "powershell"];

export default function (pi) {
  if (isHelper) return;
  let isRegistered = false;
  let greeted;

  const payload = (ctx, event) => ({
    hook_event_name: event,
    cwd: ctx.cwd,
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    permission_mode: pi.getActiveTools().some((tool) => CHANGING_TOOLS.includes(tool)) ? "default" : "plan",
  });
  const show = (ctx, text) => text && (ctx.hasUI ? ctx.ui.notify(text, "info") : process.stderr.write(`${text}\n`));

  // Only now are the commands of other extensions, and the prompt templates, known.
  pi.on("session_start", () => {
    if (isRegistered) return;
    isRegistered = true;
    const taken = pi.getCommands().map((command) => command.name);
    for (const [command, description] of Object.entries(COMMANDS)) {
      pi.registerCommand(taken.includes(command) ? `dreamward-${command}` : command, {
        description,
        handler: async (text, ctx) => void show(ctx, await obey(payload(ctx), command, text)),
      });
    }
  });

  // The log does not tell an extension's prompt from a typed one.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension") return;
    pi.appendEntry("dreamward-queued", { sha256: createHash("sha256").update(text).digest("hex") });
  });

  pi.on("before_agent_start", async (_, ctx) => {
    const isOurs = (entry) => entry.type === "custom_message" && entry.customType === "dreamward";
    const last = ctx.sessionManager.getBranch().findLast((entry) => isOurs(entry) || entry.type === "compaction");
    const mark = `${ctx.sessionManager.getSessionId()} ${last?.id}`;
    if (greeted && (greeted === mark || (last && isOurs(last)))) return;
    greeted = mark;
    const source = !last ? "startup" : isOurs(last) ? "resume" : "compact";
    const answer = await ask({ ...payload(ctx, "SessionStart"), source });
    show(ctx, answer.systemMessage);
    const content = answer.hookSpecificOutput?.additionalContext;
    return content && { message: { customType: "dreamward", content, display: false } };
  });

  pi.on("agent_settled", async (_, ctx) => void show(ctx, (await ask(payload(ctx, "Stop"))).systemMessage));
  pi.on("session_shutdown", async (_, ctx) => void (await ask(payload(ctx, "SessionEnd"))));
}
