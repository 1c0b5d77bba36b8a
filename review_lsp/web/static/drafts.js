// Text being written. A draft outlasts live updates, other files and reloads, until it is saved or discarded.

import { all, on, one, remembered } from "./dom.js";
import { act, askOrSay, isOffline, link, refreshAll } from "./server.js";

// Each is {verb, body, heading, text} and where it goes: `under` an element's id, or at `body.end_line`.
const drafts = remembered("drafts", {});
const forms = new Map();
let typingIn = null; // the draft that has the keyboard: were it to lose it, the rest of a sentence would run as keys

const fill = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const keyOf = ({ verb, body }) => JSON.stringify([verb, body]);
const isWritten = ({ text, given = "" }) => text.trim() !== given.trim();
const openFile = () => one("#shown")?.dataset;

export const isWritingOnLines = () => all("#diff .composer").some((form) => drafts[form.dataset.key].body.line);

export function compose(draft) {
  const key = keyOf(draft);
  for (const [other, { text }] of Object.entries(drafts)) if (!text && other !== key) discard(other);
  drafts[key] ??= { text: "", ...draft };
  placeDrafts();
  const form = forms.get(key);
  form.text.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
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
  const [{ body, under, version }, file] = [draft, openFile()];
  // Whatever it was on may be gone: the draft then stands apart.
  const top = focused || isWritten(draft) ? (one("#loose") ?? one("#shown") ?? one("#sheet .column")) : null;
  // Without a server, its own file can no longer be opened to copy the text.
  if (body.path && file && decodeURIComponent(file.path) !== body.path) return { parent: isOffline() ? top : null };
  if (body.line && !file) return {};
  if (!body.line) return { parent: document.getElementById(under) ?? top };
  const kind = body.side === "old" ? ".removed" : ":not(.removed)";
  const line = file?.[body.side] === version && one(`#diff .line${kind}[data-line="${body.end_line}"]`);
  return line ? { row: line.parentNode } : { parent: top };
}

function headingOf({ body, heading, version }, words) {
  if (!body.line) return heading;
  const [single, several] = body.side === "old" ? [words.oldLine, words.oldLines] : [words.lineWords, words.lines];
  const lines = fill(body.line === body.end_line ? single : several, { first: body.line, last: body.end_line });
  return openFile()?.[body.side] === version ? lines : `${lines} · ${words.stale}`;
}

function formFor(key, draft) {
  const form = one("#composer").content.firstElementChild.cloneNode(true);
  for (const button of all("[data-for]", form)) if (!button.dataset.for.split(" ").includes(draft.verb)) button.remove();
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
  one("#file")?.focus({ preventScroll: true });
  refreshAll();
}

on("click", "[data-write]", async (button) => {
  const { write: verb, heading, under = button.closest("[id]").id } = button.dataset;
  const body = JSON.parse(button.dataset.with);
  const text = verb === "edit" || verb === "promote" ? await askOrSay(link("/part/text"), body) : "";
  if (text !== null) compose({ verb, body, heading, under, text, given: text });
});

for (const type of ["focusin", "pointerdown"]) on(type, "body", (_, { target }) => (typingIn = target.closest(".composer")?.dataset.key));

on("input", ".composer", (form) => (drafts[form.dataset.key].text = form.text.value));

on("click", ".composer [data-cancel]", ({ form }) => {
  if (!isWritten(drafts[form.dataset.key]) || confirm(form.dataset.discard)) close(form);
});

on("submit", ".composer", async (form, event) => {
  event.preventDefault();
  const { verb, body } = drafts[form.dataset.key];
  if (form.inert) return;
  form.inert = true;
  const saved = await act(verb, { ...body, [verb === "reject" ? "reason" : "text"]: form.text.value });
  form.inert = false;
  if (saved) close(form);
  else form.text.focus();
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
placeDrafts();
