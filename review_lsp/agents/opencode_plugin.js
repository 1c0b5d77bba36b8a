// Written by `review-lsp setup opencode`; `review-lsp setup opencode --remove` takes it out.
// It passes OpenCode's events to review-lsp's hook command, and the person's review back.
import { spawn } from "node:child_process";

const COMMAND = [];
const WAKE = 2; // the exit code of a listener that has a prompt

export const ReviewLsp = async ({ client, directory }) => {
  if (process.env.REVIEW_LSP_AGENT) return {};
  let current; // the conversation that was prompted last, with its agent and model
  let listener;
  let isBusy = false;
  let last = Promise.resolve();

  // Never rejects, so that a broken hook cannot break OpenCode.
  const run = (event, fields, extra = [], timeout = 30000) =>
    new Promise((resolve) => {
      const child = spawn(COMMAND[0], [...COMMAND.slice(1), ...extra], { timeout });
      const result = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) {
        child[name].setEncoding("utf8").on("data", (text) => (result[name] += text));
        if (!timeout) child[name].unref?.();
      }
      if (!timeout) child.unref();
      child.on("error", () => resolve(result));
      child.on("close", (code) => resolve({ ...result, code }));
      child.stdin.on("error", () => {});
      const session_id = `opencode-${process.pid}-${directory}`;
      child.stdin.end(JSON.stringify({ hook_event_name: event, session_id, cwd: directory, ...fields }));
    });

  const inOrder = (work) => (last = last.then(work).catch(() => {}));
  const tell = async (event, fields) => JSON.parse((await run(event, fields)).stdout || "{}");
  const textOf = (parts) => parts.filter((part) => part.type === "text").map((part) => part.text).join("\n");

  const prompt = (text) => {
    const { sessionID, agent, model } = current;
    return client.session.promptAsync({ path: { id: sessionID }, body: { agent, model, parts: [{ type: "text", text }] } });
  };

  const listen = () => {
    listener ??= run("prompted", {}, ["--listen"], 0).then(({ code, stderr }) => {
      listener = undefined;
      if (code === WAKE) inOrder(() => prompt(stderr));
    });
  };

  return {
    "chat.message": ({ sessionID }, { message, parts }) =>
      inOrder(async () => {
        if ((await client.session.get({ path: { id: sessionID } })).data.parentID) return; // a subagent
        current = { sessionID, agent: message.agent, model: message.model };
        isBusy = true;
        const added = (await tell("prompted", { prompt: textOf(parts) })).hookSpecificOutput?.additionalContext;
        const text = parts.findLast((part) => part.type === "text");
        if (added && text) text.text += `\n\n${added}`;
        listen();
      }),
    event: async ({ event }) => {
      if (event.type !== "session.idle" || event.properties.sessionID !== current?.sessionID || !isBusy) return;
      isBusy = false;
      await inOrder(async () => {
        const { info, parts } = (await client.session.messages({ path: { id: current.sessionID } })).data.at(-1);
        const ending = info.role === "assistant" && !info.error ? "answered" : "interrupted";
        const { reason } = await tell(ending, { last_assistant_message: textOf(parts) });
        if (reason) await prompt(reason);
      });
    },
  };
};
