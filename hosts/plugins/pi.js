import { createHash } from "node:crypto";

const CHANGING_TOOLS = ["write", "edit", "bash", "powershell"];

export default function (pi) {
  if (isHelper) return;
  let offered;
  let greeted;

  const payload = (ctx, event) => ({
    hook_event_name: event,
    cwd: ctx.cwd,
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    permission_mode: pi.getActiveTools().some((tool) => CHANGING_TOOLS.includes(tool)) ? "default" : "plan",
  });
  const show = (ctx, text) => text && (ctx.hasUI ? ctx.ui.notify(text, "info") : process.stderr.write(`${text}\n`));

  // Only now are the commands and tools of other extensions, and the prompt templates, known.
  pi.on("session_start", async (_, ctx) => {
    if (offered) return;
    offered = await toolsFor(payload(ctx));
    const taken = pi.getCommands().map((command) => command.name);
    for (const [command, description] of Object.entries(COMMANDS)) {
      pi.registerCommand(taken.includes(command) ? `dreamward-${command}` : command, {
        description,
        handler: async (text, ctx) => void show(ctx, await obey(payload(ctx), command, text)),
      });
    }
    const tools = pi.getAllTools().map((tool) => tool.name);
    const prefix = offered.some(({ name }) => tools.includes(name)) ? "dreamward_" : "";
    for (const { name, description, input_schema: parameters } of offered) {
      const execute = async (_id, input, _signal, _update, ctx) => ({
        content: [{ type: "text", text: await useTool(payload(ctx), name, input) }],
      });
      pi.registerTool({ name: prefix + name, label: name, description, parameters, execute });
    }
  });

  // The log does not tell an extension's prompt from a typed one.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension") return;
    pi.appendEntry("dreamward-queued", { sha256: createHash("sha256").update(text.trim()).digest("hex") });
  });

  /** The payload of a conversation's start, if this branch has not had one since it began or was compacted. */
  const start = (ctx) => {
    const isOurs = (entry) => entry.type === "custom_message" && entry.customType === "dreamward";
    const last = ctx.sessionManager.getBranch().findLast((entry) => isOurs(entry) || entry.type === "compaction");
    const mark = `${ctx.sessionManager.getSessionId()} ${last?.id}`;
    if (greeted && (greeted === mark || (last && isOurs(last)))) return;
    greeted = mark;
    const goesOn = ctx.sessionManager.getHeader()?.parentSession ? "fork" : "resume";
    const skills = pi.getCommands().flatMap(({ name }) => /^skill:(.*)/.exec(name)?.[1] ?? []);
    return { ...payload(ctx, "SessionStart"), skills, source: !last ? "startup" : isOurs(last) ? goesOn : "compact" };
  };

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const payloads = [start(ctx), { ...payload(ctx, "UserPromptSubmit"), prompt, skip_commands: true }];
    const content = await contextFrom(payloads, (text) => show(ctx, text));
    return content ? { message: { customType: "dreamward", content, display: false } } : undefined;
  });

  // A compaction may come in the middle of a turn.
  pi.on("tool_result", async ({ toolName, input, isError }, ctx) => {
    const touch = { ...payload(ctx, "PostToolUse"), tool_name: toolName, tool_input: input };
    const payloads = [start(ctx), !isError && TOUCHING.includes(toolName) && touch];
    const content = await contextFrom(payloads, (text) => show(ctx, text));
    if (content) pi.sendMessage({ customType: "dreamward", content, display: false }, { deliverAs: "steer" });
  });

  pi.on("agent_settled", async (_, ctx) => {
    show(ctx, (await ask(payload(ctx, "Stop"))).systemMessage);
    if (await shouldCompact(payload(ctx), offered ?? [], () => ctx.getContextUsage()?.percent)) {
      await new Promise((done) => ctx.compact({ onComplete: done, onError: done })); // Pi shows its own errors
    }
  });
  pi.on("session_before_compact", async (_, ctx) => void show(ctx, (await ask(payload(ctx, "PreCompact"))).systemMessage));
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await ask({ ...payload(ctx, "SessionEnd"), reason });
  });
}
