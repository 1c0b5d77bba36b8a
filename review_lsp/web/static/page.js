// What every page does: buttons, dialogs, keys and live updates.

import { afterAction, given, perform, press } from "./actions.js";
import { all, forget, on, one, parse, remembered } from "./dom.js";
import "./drafts.js";
import { inTurn, isBusy } from "./queue.js";
import { lookNow } from "./sight.js";
import { askOrSay, drawPart, followPart, link, listen, refresherOf, toast } from "./server.js";

const INBOX_PAUSE = 5000; // milliseconds
const notes = remembered("notes", {}); // by verb: closing a dialog or following a link must not lose its note
const carried = remembered("carried", {}); // the message of the action that led to this page

if (carried.result) toast(carried.result);
delete carried.result;

function leaveFor(address, result) {
  if (result.message) carried.result = result;
  location.assign(link(address));
}

on("click", "button[data-do]", (button, event) => {
  const [verb, body] = [button.dataset.do, given(button)];
  // The second half of a double click must not decide the hunk that slides under the pointer.
  if (event.detail < 2) inTurn(() => perform(verb, body));
});

on("submit", "form[data-do]", async (form, event) => {
  event.preventDefault();
  const then = event.submitter?.dataset.then;
  const chosen = [form, ...all(":checked", form), event.submitter ?? form];
  const body = Object.assign({}, ...chosen.map(given), Object.fromEntries(new FormData(form)));
  if (form.inert) return;
  form.inert = true;
  const result = await perform(event.submitter?.dataset.verb ?? form.dataset.do, body);
  form.inert = false;
  if (!result) return;
  delete notes[form.dataset.do];
  form.closest("dialog").close();
  if (then) leaveFor(then + (result.id ?? ""), result);
});

on("click", "[data-dialog]", async (button) => {
  const html = await askOrSay(link(button.dataset.dialog), given(button));
  if (html === null) return;
  one("#dialog").replaceChildren(parse(html));
  const note = one("#dialog textarea");
  if (note) note.value = notes[note.form.dataset.do] ?? "";
  one("#dialog").showModal();
});

on("click", "summary[data-fetch]", async (summary) => {
  const html = summary.nextSibling ? null : await askOrSay(summary.dataset.fetch);
  if (html !== null && !summary.nextSibling) summary.after(parse(html));
});

on("input", "#dialog textarea", (note) => (notes[note.form.dataset.do] = note.value));
on("click", "dialog [data-cancel]", (button) => button.closest("dialog").close());
on("click", "[data-keys]", () => one("#keys").showModal());
on("click", "#toast", (box) => box.hidePopover());

on("click", "[data-copy]", async ({ dataset }) => {
  await navigator.clipboard.writeText(document.getElementById(dataset.copy).textContent);
  toast({ message: dataset.copied });
});

on("keydown", "textarea", ({ form }, event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) one(".primary", form)?.click();
  else if (event.key === "Escape" && form.matches(".composer")) one("[data-cancel]", form).click();
});

for (const part of all("[data-part]")) followPart(part, part.dataset.part);
const changes = one("#changes") ? await import("./changes.js") : {};

afterAction((verb, _body, result) => {
  if (["scope", "step", "open_worktree", "open_branch"].includes(verb)) {
    forget("place", "choices", "marks"); // nothing of the last review's files holds in another
    leaveFor("/", result);
  } else if (verb === "resolve_fix" && result.id) {
    one(`#remark-${result.id} details:not([open]) > [data-fetch]`)?.click();
    one(`#remark-${result.id}`)?.scrollIntoView({ block: "start" });
  }
});

// Other worktrees are not watched, and listing them all is slow, so they are looked at now and then.
const refreshInbox = drawPart(one("#inbox"), link("/part/inbox"));
setInterval(() => document.hidden || refreshInbox(), INBOX_PAUSE);
refreshInbox();

/** The bar names the action that is next in line, and may not have heard of the last one yet. */
async function pressInBar(verb) {
  await refresherOf(one("#bar"))();
  const button = one(`#bar [data-do=${verb}]`);
  return button ? press(button) : perform(verb, {});
}

const keys = {
  "?": () => one("#keys").showModal(),
  u: () => pressInBar("undo"),
  U: () => pressInBar("redo"),
  ...changes.keys,
};

function handleKey(key, repeat) {
  // An earlier key may have opened a box to write in while this one waited.
  if (document.activeElement.matches("input, textarea")) return void document.execCommand("insertText", false, key);
  if (!Object.hasOwn(keys, key) || one("dialog[open]")) return;
  if (!repeat) lookNow();
  return keys[key]();
}

on("keydown", "body", (_, event) => {
  const elsewhere = event.target.closest("input, textarea, select") || one("dialog[open]");
  const altGraph = event.getModifierState("AltGraph"); // many keyboards need it for brackets
  if (elsewhere || event.metaKey || (event.ctrlKey && !altGraph)) return;
  if (!(Object.hasOwn(keys, event.key) || (isBusy() && event.key.length === 1))) return;
  event.preventDefault();
  if (!(event.repeat && (isBusy() || "aAxuUr".includes(event.key)))) inTurn(() => handleKey(event.key, event.repeat));
});

addEventListener("pageshow", (event) => event.persisted && location.reload()); // what it remembers is out of date
listen();
document.body.dataset.ready = "";
