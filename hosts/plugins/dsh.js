import { randomUUID } from "node:crypto";

export const name = "dreamward";
export const inject = ["commands", "sessionPersistence", "sessions"];

export function apply(ctx) {
  if (isHelper) return;
  const starts = new Map(); // by conversation: why it has yet to be given the memory
  const open = new Map(); // by conversation: what to send at its end
  const names = new Map(); // from the name that a command is registered under to ours
  let registered;

  const isSubagent = ({ session: { header } }) => header.origin === "subagent" || header.delegationDepth > 0;
  const payload = ({ session: { header } }, event) => ({
    hook_event_name: event,
    cwd: header.cwd ?? process.cwd(),
    session_id: header.id,
    transcript_path: ctx.sessionPersistence.locate(header)?.path,
  });
  const run = async (agent, command, text) => {
    await ctx.sessions.flush(agent.session); // the log says whether the sandbox is read-only
    return obey(payload(agent), command, text);
  };

  const register = async (agent) => {
    const skills = (await ctx.get("skills")?.list({ cwd: agent.session.header.cwd, scope: agent })) ?? [];
    for (const [command, description] of Object.entries(COMMANDS)) {
      const isTaken = ctx.commands.find(agent, command) || skills.some((skill) => skill.name === command);
      const name = isTaken ? `dreamward-${command}` : command;
      names.set(name, command).set(`dreamward-${command}`, command);
      ctx.commands.register({
        name,
        description,
        ...(command === "remember" && { input: { hint: "TEXT" } }),
        handler: async ({ agent, rawInput }) => ({ kind: "success", text: await run(agent, command, rawInput) }),
      });
    }
  };

  // Only now are the commands of other plugins, and the skills, known.
  ctx.on("agent/session-start", ({ agent, source }) => {
    if (isSubagent(agent)) return;
    starts.set(agent.session.header.id, source);
    registered ??= register(agent).catch((error) => process.stderr.write(`dreamward: ${error.message}\n`));
  });

  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/summary" && open.has(session.header.id)) starts.set(session.header.id, "compact");
  });

  ctx.on("agent/pre-step", async ({ agent, messages, step }, next) => {
    if (isSubagent(agent)) return next();
    await registered;
    // The headless profile knows no commands, and would send one to the model.
    const typed = messages.find((message) => message.source?.kind === "user")?.content[0]?.text ?? "";
    const [, name, text] = /^\/(\S+)(.*)$/s.exec(typed.trim()) ?? [];
    if (step === 1 && messages.length === 1 && names.has(name)) {
      process.stdout.write(await run(agent, names.get(name), text));
      return { kind: "enter", messages: [] };
    }
    const decision = await next();
    const { id } = agent.session.header;
    if (decision.kind === "reject" || !decision.messages.length || !starts.has(id)) return decision;
    const answer = await ask({ ...payload(agent, "SessionStart"), source: starts.get(id) });
    starts.delete(id);
    open.set(id, payload(agent, "SessionEnd"));
    if (answer.systemMessage) process.stderr.write(`${answer.systemMessage}\n`);
    const content = [{ type: "text", text: answer.hookSpecificOutput?.additionalContext }];
    const message = { id: randomUUID(), role: "user", content, source: { kind: "plugin", plugin: "dreamward" } };
    return content[0].text ? { ...decision, messages: [message, ...decision.messages] } : decision;
  });

  ctx.on("agent/turn-stopping", async ({ agent }) => {
    if (isSubagent(agent)) return;
    await ctx.sessions.flush(agent.session);
    const { systemMessage } = await ask(payload(agent, "Stop"));
    if (systemMessage) process.stderr.write(`${systemMessage}\n`);
  });

  // DSH tells a plugin of no conversation's end.
  process.once("exit", () => open.forEach((end) => tell(end)));
}
