// Text being written. A draft outlasts live updates, other files and reloads, until it is saved or discarded.

import { perform } from "./actions.js";
import { all, on, one, remembered } from "./dom.js";
import { ask, askOrSay, link, refreshAll } from "./server.js";

// Each is {verb, body, heading, text} and where it goes: `under` an element's id, or at `body.end_line`.
const drafts = remembered("drafts", {});
const forms = new Map();
let typingIn = null; // the draft that has the keyboard: were it to lose it, the rest of a sentence would run as keys

const fill = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const keyOf = ({ verb, body }) => JSON.stringify([verb, body]);
const isWritten = ({ text, given = "" }) => text.trim() !== given.trim();
const fileOf = (path) => one(`.file[data-path="${CSS.escape(path)}"]`) ?? one(`.file[data-from="${CSS.escape(path)}"]`);

function isCurrent({ body, version }) {
  const file = fileOf(body.path);
  return Boolean(file) && one(".shown", file)?.dataset[body.side] === version;
}

export function compose(draft) {
  const key = keyOf(draft);
  for (const [other, { text }] of Object.entries(drafts)) if (!text && other !== key) discard(other);
  drafts[key] ??= { text: "", ...draft };
  if (draft.body.drawn) keepText(drafts[key]);
  placeDrafts();
  const form = forms.get(key);
  form.text.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

/** Another server would not know the text that the lines count in. If this fails, saving the draft says why. */
function keepText(draft) {
  ask(link("/do/keep_text"), draft.body).then((answer) => (draft.kept = JSON.parse(answer).id), () => {});
}

export function placeDrafts() {
  for (const [key, draft] of Object.entries(drafts)) {
    if (!forms.has(key)) forms.set(key, formFor(key, draft));
    const form = forms.get(key);
    const { row, parent } = placeOf(draft, key === typingIn);
    if (row) row.nextElementSibling === form || row.after(form);
    else if (parent) form.parentNode === parent || parent.append(form);
    else form.remove();
    one("label", form).textContent = headingOf(draft, form.dataset);
    if (key === typingIn && document.activeElement === document.body) form.text.focus();
  }
}

function placeOf(draft, focused) {
  const { body, under } = draft;
  const file = body.path && fileOf(body.path);
  if (file && !one(".shown", file)) return { parent: file }; // until its lines are loaded
  const kind = body.side === "old" ? ".removed" : ":not(.removed)";
  const line = body.line && isCurrent(draft) && one(`.line${kind}[data-line="${body.end_line}"]:not([data-last]), .line[data-last="${body.end_line}"]`, file);
  if (line) return { row: line.parentNode };
  // Whatever it was on may be gone: the draft then stands apart.
  const apart = (file && one(".loose", file)) || one("#apart");
  return { parent: document.getElementById(under) ?? (focused || isWritten(draft) ? apart : null) };
}

function headingOf(draft, words) {
  const { body, heading } = draft;
  const path = forms.get(keyOf(draft)).closest("#apart") && body.path;
  const [single, several] = body.side === "old" ? [words.oldLine, words.oldLines] : [words.lineWords, words.lines];
  const lines = body.line && fill(body.line === body.end_line ? single : several, { first: body.line, last: body.end_line });
  return [path, lines || heading, lines && draft.version && !isCurrent(draft) && words.stale].filter(Boolean).join(" · ");
}

function formFor(key, draft) {
  const form = one("#composer").content.firstElementChild.cloneNode(true);
  for (const button of all("[data-for]", form)) if (!button.dataset.for.split(" ").includes(draft.verb)) button.remove();
  if (!draft.isChanged) for (const button of all("[data-lines-verb]", form)) button.remove();
  form.classList.toggle("on-lines", Boolean(draft.body.line));
  form.dataset.key = key;
  form.text.value = draft.text;
  form.text.id = one("label", form).htmlFor = `draft-${crypto.randomUUID()}`;
  return form;
}

function discard(key) {
  forms.get(key)?.remove();
  forms.delete(key);
  delete drafts[key];
}

function close(form) {
  discard(form.dataset.key);
  one("#reader")?.focus({ preventScroll: true });
  refreshAll();
}

on("click", "[data-write]", async (button) => {
  const { write: verb, heading, under = button.closest("[id]").id } = button.dataset;
  const body = JSON.parse(button.dataset.with);
  const text = ["edit", "edit_reply", "promote"].includes(verb) ? await askOrSay(link("/part/text"), body) : "";
  if (text !== null) compose({ verb, body, heading, under, text, given: text });
});

for (const type of ["focusin", "pointerdown"]) on(type, "body", (_, { target }) => (typingIn = target.closest(".composer")?.dataset.key));

on("input", ".composer", (form) => (drafts[form.dataset.key].text = form.text.value));

on("click", ".composer [data-cancel]", ({ form }) => {
  if (!isWritten(drafts[form.dataset.key]) || confirm(form.dataset.discard)) close(form);
});

async function save(form, verb) {
  const { body, kept } = drafts[form.dataset.key];
  if (form.inert) return;
  form.inert = true;
  const saved = await perform(verb, { ...body, kept, [["reject", "reopen"].includes(verb) ? "reason" : "text"]: form.text.value }, { saved: () => close(form) });
  form.inert = false;
  if (!saved) form.text.focus();
}

on("submit", ".composer", (form, event) => {
  event.preventDefault();
  save(form, drafts[form.dataset.key].verb);
});

// What was written is the reason for a rejection. Accepting would lose it.
on("click", "[data-lines-verb]", ({ form, dataset: { linesVerb: verb } }) => {
  if (verb === "reject" || !form.text.value.trim() || confirm(form.dataset.discard)) save(form, verb);
});

// Going to another of our pages keeps the drafts; closing the tab would not.
let staying = false;
on("click", "a[href^='/']", () => {
  staying = true;
  setTimeout(() => (staying = false), 1000);
});
addEventListener("beforeunload", (event) => {
  if (!staying && Object.values(drafts).some(isWritten)) event.preventDefault();
});

document.addEventListener("drawn", placeDrafts);
if (!one("#changes")) placeDrafts();
