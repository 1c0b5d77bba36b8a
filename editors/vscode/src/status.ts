// The status bar's item, and the context keys that menus and key bindings depend on.

import { commands, l10n, StatusBarAlignment, ThemeColor, window, type StatusBarItem } from "vscode";
import { withButtons } from "./hints";
import type { Status } from "./protocol";
import { nameOf, type Reviews } from "./reviews";
import type { Server } from "./server";
import { withoutIcons } from "./untrusted";

export function showStatus(server: Server, reviews: Reviews): StatusBarItem {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Left, 1);
  item.name = l10n.t("Review");
  let [wanted, several] = [false, false];
  const draw = (): void => {
    const review = reviews.current;
    const context = {
      active: !!review,
      // Once true it stays so, or a restart would take the side bar away.
      wanted: (wanted ||= !!review || server.state === "missing"),
      down: server.state !== "running",
      running: !!review?.running.length,
      mode: !!review?.mode,
      several: (several ||= reviews.all.length > 1 || !!review?.elsewhere),
      stepping: !!review?.step,
    };
    for (const [key, value] of Object.entries(context))
      void commands.executeCommand("setContext", `reviewLsp.${key}`, value);
    if (!review) return item.hide();

    const name = reviews.all.length > 1 ? `${withoutIcons(nameOf(review))}: ` : "";
    const icon = review.running.length ? "loading~spin" : review.mode ? "checklist" : "eye-closed";
    const isAsked = server.questions.count > 0;
    item.text = isAsked ? `$(question) ${l10n.t("Waiting for your answer")}` : `$(${icon}) ${name}${words(review)}`;
    const notes = [...review.explanation, ...review.warnings];
    item.tooltip = [`${review.branch} · ${review.scope}`, review.error ?? review.summary, ...notes]
      .map((line) => withButtons(line).text)
      .join("\n");
    item.command = isAsked ? "reviewLsp.answer" : "reviewLsp.open";
    const alarm = review.error
      ? "error"
      : isAsked || review.warnings.length || review.hidden.length
        ? "warning"
        : undefined;
    item.backgroundColor = alarm && new ThemeColor(`statusBarItem.${alarm}Background`);
    item.show();
  };
  reviews.onDidChange(draw);
  server.questions.onDidChange(draw);
  return item;
}

function words(review: Status): string {
  return [review.mode || review.hunks ? "" : l10n.t("Review off"), review.short].filter(Boolean).join(" · ");
}
