// Text from agents, models and the repository, made harmless for each place where VS Code reads markup.

import { MarkdownString } from "vscode";

const BREAK = "\u200b"; // a zero-width space

/** For notifications and prompts, where `[label](command:…)` would be a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", `]${BREAK}(`);
}

/** For labels and the status bar, where `$(name)` would be an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", `$${BREAK}(`);
}

/** Untrusted Markdown runs no command, but it would still fetch an image, which tells its host that we looked. */
function withoutImages(text: string): string {
  // An image needs a target or a definition. Without either, `vec![1]` stays fit to be copied.
  return /\][(:]/.test(text) ? text.replaceAll("![", `!${BREAK}[`) : text;
}

export function markdown(text: string): MarkdownString {
  // Outside code, VS Code would drop what looks like HTML, such as the end of `List<Item>`, and join lines.
  const kept: Record<string, string> = { "<": "&lt;", "\n": "  \n" };
  const whole = text.replace(/(`+)[^]*?\1|[<\n]/g, (match) => kept[match] ?? match);
  return new MarkdownString(withoutImages(whole));
}

export function firstLine(text: string): string {
  return withoutIcons(text.trim().split("\n", 1).join(""));
}
