// What every page does: buttons, dialogs and live updates.

import { all, on, one, parse } from "./dom.js";
import "./drafts.js";
import { act, askOrSay, link, listen, refreshAll, toast } from "./server.js";

const given = (element) => JSON.parse(element.dataset.with ?? "{}");
const notes = new Map(); // by verb: closing a dialog to look at something must not lose its note
let busy = false; // a double click must not decide the hunk that slides under the pointer

async function perform(verb, body) {
  if (busy) return false;
  busy = true;
  const done = await act(verb, body);
  busy = false;
  if (done) document.dispatchEvent(new CustomEvent("acted", { detail: { verb, ...body } }));
  refreshAll();
  return done;
}

on("click", "button[data-do]", (button, event) => {
  if (event.detail < 2) perform(button.dataset.do, given(button));
});

on("submit", "form[data-do]", async (form, event) => {
  event.preventDefault();
  const then = event.submitter?.dataset.then;
  const chosen = [form, ...all(":checked", form), event.submitter ?? form];
  const body = Object.assign({}, ...chosen.map(given), Object.fromEntries(new FormData(form)));
  if (!(await perform(form.dataset.do, body))) return;
  notes.delete(form.dataset.do);
  form.closest("dialog").close();
  if (then) location.assign(then);
});

on("click", "[data-dialog]", async (button) => {
  const html = await askOrSay(link(button.dataset.dialog), given(button));
  if (html === null) return;
  one("#dialog").replaceChildren(parse(html));
  const note = one("#dialog textarea");
  if (note) note.value = notes.get(note.form.dataset.do) ?? "";
  one("#dialog").showModal();
});

on("click", "summary[data-fetch]", async (summary) => {
  const html = summary.nextSibling ? null : await askOrSay(summary.dataset.fetch);
  if (html !== null && !summary.nextSibling) summary.after(parse(html));
});

on("input", "#dialog textarea", (note) => notes.set(note.form.dataset.do, note.value));
on("click", "dialog [data-cancel]", (button) => button.closest("dialog").close());
on("click", "[data-keys]", () => one("#keys").showModal());
on("click", "#toast", (box) => box.hidePopover());

on("click", "[data-copy]", async ({ dataset }) => {
  await navigator.clipboard.writeText(document.getElementById(dataset.copy).textContent);
  toast(dataset.copied);
});

on("keydown", "textarea", ({ form }, event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) one(".primary", form)?.click();
  else if (event.key === "Escape" && form.matches(".composer")) one("[data-cancel]", form).click();
});

const keys = {
  "?": () => one("#keys").showModal(),
  u: () => one("#bar [data-do=undo]")?.click(),
  U: () => one("#bar [data-do=redo]")?.click(),
  ...(one("#changes") && (await import("./changes.js")).keys),
};

on("keydown", "body", (_, event) => {
  const elsewhere = event.target.closest("input, textarea, select") || one("dialog[open]");
  const altGraph = event.getModifierState("AltGraph"); // many keyboards need it for brackets
  if (elsewhere || event.metaKey || (event.ctrlKey && !altGraph) || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  if (!(event.repeat && "aAxuU".includes(event.key))) keys[event.key]();
});

addEventListener("pageshow", (event) => event.persisted && location.reload()); // what it remembers is out of date
listen();
document.body.dataset.ready = "";
