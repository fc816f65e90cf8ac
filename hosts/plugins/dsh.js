import { randomUUID } from "node:crypto";

export const name = "dreamward";
export const inject = ["commands", "sessionPersistence", "sessions", "tools"];

const HINTS = { remember: "TEXT", memory: "[chat|work|cards|inherit]", "memory-import": "[all] [--dry-run]" };

export function apply(ctx) {
  if (isHelper) return;
  const starts = new Map(); // by conversation: why it has yet to be given the memory
  const open = new Map(); // by conversation: what to send at its end
  const names = new Map(); // from the name that a command is registered under to ours
  const touches = new Map(); // by conversation: the tool calls since its last step
  const compactions = new Map(); // by conversation: the hook's work on the latest
  let registered;
  let offered = [];

  const show = (text) => process.stderr.write(`${text}\n`);
  const isSubagent = ({ session: { header } }) => header.origin === "subagent" || header.delegationDepth > 0;
  const payload = ({ session: { header } }, event) => ({
    hook_event_name: event,
    cwd: header.cwd ?? process.cwd(),
    session_id: header.id,
    agent_type: header.agentPreset,
    transcript_path: ctx.sessionPersistence.locate(header)?.path,
  });
  const run = async (agent, command, text) => {
    await ctx.sessions.flush(agent.session); // the log says whether the sandbox is read-only
    return obey(payload(agent), command, text);
  };

  const isSkill = async (agent, name) => {
    const skills = (await ctx.get("skills")?.list({ cwd: agent.session.header.cwd, scope: agent })) ?? [];
    return skills.some((skill) => skill.name === name);
  };

  const register = async (agent) => {
    offered = await toolsFor(payload(agent));
    const prefix = offered.some(({ name }) => ctx.tools.get(name, agent)) ? "dreamward_" : "";
    for (const { name, description, input_schema: parameters } of offered) {
      const output = { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] };
      const execute = async (input, { agent }) => {
        await ctx.sessions.flush(agent.session);
        return useTool(payload(agent), name, input);
      };
      ctx.tools.register({ name: prefix + name, description, parameters, output, execute });
    }
    for (const [command, description] of Object.entries(COMMANDS)) {
      const isTaken = ctx.commands.find(agent, command) || (await isSkill(agent, command));
      const name = isTaken ? `dreamward-${command}` : command;
      names.set(name, command).set(`dreamward-${command}`, command);
      ctx.commands.register({
        name,
        description,
        ...(command in HINTS && { input: { hint: HINTS[command] } }),
        handler: async ({ agent, rawInput }) => ({ kind: "success", text: await run(agent, command, rawInput) }),
      });
    }
  };

  // Only now are the commands and tools of other plugins, and the skills, known.
  ctx.on("agent/session-start", ({ agent, source }) => {
    if (isSubagent(agent)) return;
    starts.set(agent.session.header.id, source === "startup" && agent.session.header.seedLength ? "fork" : source);
    registered ??= register(agent).catch((error) => show(`dreamward: ${error.message}`));
  });

  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/start" && !isSubagent({ session })) {
      const told = Promise.resolve().then(() => ctx.sessions.flush(session)).then(() => contextFrom([payload({ session }, "PreCompact")], show));
      compactions.set(session.header.id, told.catch((error) => show(`dreamward: ${error.message}`)));
    }
    if (type === "compaction/summary" && open.has(session.header.id)) starts.set(session.header.id, "compact");
  });

  const percentUsed = async ({ session }) => {
    const { provider, model } = session.requestHeader()?.config ?? {};
    const window = model && (await ctx.get("llm").resolveModelInfo(provider, model)).context?.contextWindow;
    return (100 * ctx.get("tokenMeter").measure(session).totalTokens) / window;
  };

  const compactIfDue = async (agent, signal) => {
    if (!(await shouldCompact(payload(agent), offered, () => percentUsed(agent)))) return;
    const engine = ctx.get("agentPresets")?.serviceFor?.(agent, "compaction") ?? ctx.get("compaction");
    await engine?.compactIfNeeded(agent, "context-overflow", signal); // the one way to force it within a turn
  };

  ctx.on("agent/pre-step", async ({ agent, messages, step, signal }, next) => {
    if (isSubagent(agent)) return next();
    await registered;
    // The headless profile knows no commands, and would send one to the model.
    const typed = messages.find((message) => message.source?.kind === "user")?.content[0]?.text ?? "";
    const [, name, text] = /^\/(\S+)(.*)$/s.exec(typed.trim()) ?? [];
    if (step === 1 && messages.length === 1 && names.has(name) && !(await isSkill(agent, name))) {
      process.stdout.write(await run(agent, names.get(name), text));
      return { kind: "enter", messages: [] };
    }
    const decision = await next();
    const { id } = agent.session.header;
    if (decision.kind === "reject" || (step === 1 && !decision.messages.length)) return decision;
    await compactIfDue(agent, signal).catch((error) => show(`dreamward: ${error.message}`));
    await compactions.get(id);
    const start = starts.has(id) && { ...payload(agent, "SessionStart"), source: starts.get(id) };
    const prompt = typed && { ...payload(agent, "UserPromptSubmit"), prompt: typed, skip_commands: true };
    const payloads = [start, ...(touches.get(id) ?? []), prompt];
    starts.delete(id);
    touches.delete(id);
    open.set(id, payload(agent, "SessionEnd"));
    const content = [{ type: "text", text: await contextFrom(payloads, show) }];
    const message = { id: randomUUID(), role: "user", content, source: { kind: "plugin", plugin: "dreamward" } };
    return content[0].text ? { ...decision, messages: [message, ...decision.messages] } : decision;
  }, { prepend: true }); // or the list of skills would be added to a command's empty step, and a model called

  ctx.on("tools/result", ({ agent, name, arguments: input }, result) => {
    if (!agent || isSubagent(agent) || result.isError || !TOUCHING.includes(name)) return;
    const { id } = agent.session.header;
    touches.set(id, [...(touches.get(id) ?? []), { ...payload(agent, "PostToolUse"), tool_name: name, tool_input: input }]);
  });

  ctx.on("agent/turn-stopping", async ({ agent }) => {
    if (isSubagent(agent)) return;
    await ctx.sessions.flush(agent.session);
    await contextFrom([payload(agent, "Stop")], show);
  });

  // DSH tells a plugin of no conversation's end.
  process.once("exit", () => open.forEach((end) => tell(end)));
}
