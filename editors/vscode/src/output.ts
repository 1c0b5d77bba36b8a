// What agents and checks say while they work.

import { l10n, window, type OutputChannel } from "vscode";
import { nameOf } from "./reviews";
import type { Server } from "./server";

const BULLETS = { start: "▶ ", end: "■ ", tool: "  • ", notice: "  ! ", thought: "… ", text: "" };

export function showOutput(server: Server): OutputChannel {
  const channel = window.createOutputChannel(l10n.t("Review Agent"), "plaintext");
  let source = "";
  let stream: string | undefined; // the kind of the unfinished line
  server.on("output")(({ root, job, kind, text }) => {
    const continues = source === root + job && stream === kind;
    if (stream && !continues) channel.appendLine("");
    // Several worktrees may speak at once.
    if (source !== root + job) channel.appendLine(`[${nameOf({ root })}]`);
    source = root + job;
    stream = kind === "text" || kind === "thought" ? kind : undefined;
    channel.append((continues ? "" : BULLETS[kind]) + text + (stream ? "" : "\n"));
  });
  return channel;
}
