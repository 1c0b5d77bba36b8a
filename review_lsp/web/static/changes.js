// The page of changes: which file is open, how it is shown, and moving on.

import { beyond, comment, hunkAtCursor, moveAcross, moveByLine, point, pointAtHunk, showCursor } from "./cursor.js";
import { all, morph, on, one, parse, remembered } from "./dom.js";
import { isWritingOnLines, placeDrafts } from "./drafts.js";
import { ask, follow, link, report, see } from "./server.js";

const pane = one("#file");
const narrow = matchMedia("(width < 60rem)");
const view = remembered("view", { everything: false, split: false });
const shown = () => one("#shown").dataset;
const pathOf = (entry) => new URLSearchParams(entry.search).get("path");

let file = { path: decodeURIComponent(shown().path), opened: [], unfold: false, reveal: false };
let latest = 0; // only the newest request may draw
let pending = Promise.resolve(); // what the person last asked for
let lastHtml = "";

/** Fetch the open file again. `asked`: the person wants to look at it, so all of it counts as seen. */
async function draw({ asked = false, own = asked } = {}) {
  const number = ++latest;
  const html = await ask(link("/part/file"), { ...file, ...view, split: view.split && !narrow.matches });
  if (number !== latest || (html === lastHtml && !asked)) return;
  const next = parse(html);
  const { path, drawn } = one("#shown", next).dataset;
  if (path !== shown().path) {
    pane.replaceChildren(next);
    pane.scrollTop = 0;
  } else if (own || drawn === shown().drawn || !isWritingOnLines()) {
    const hunk = hunkAtCursor();
    if (drawn !== shown().drawn && !hunk) point(null);
    morph(pane, next);
  } else {
    return; // the lines stay still under a comment that is being written
  }
  lastHtml = html;
  await settle(asked);
}

/** Unless the person `asked` for the file, the hunks that are new to them are marked, and stay unseen. */
async function settle(asked) {
  const fresh = asked ? [] : shown().unseen.split(" ").filter(Boolean);
  for (const hunk of all(".hunk", pane)) hunk.classList.toggle("fresh", fresh.includes(hunk.id.slice("hunk-".length)));
  if (one("#fresh")) one("#fresh").hidden = !fresh.length;
  for (const button of all("[data-view]")) button.ariaPressed = view[button.dataset.view] === Boolean(button.value);
  showCursor();
  placeDrafts();
  if (asked && shown().drawn) await see(shown().drawn);
}

function request(options, then) {
  pending = draw(options).then(
    () => (report(request), then?.()),
    (error) => report(request, error),
  );
  return pending;
}

function open(path, then, { remember = true } = {}) {
  if (remember && path !== file.path) history.pushState(null, "", link("/", path ? { path } : {}));
  file = { path, opened: [], unfold: false, reveal: false };
  document.body.classList.remove("listing");
  markEntry()?.scrollIntoView({ block: "nearest" });
  pane.focus({ preventScroll: true });
  point(null);
  return request({ asked: true }, then);
}

function markEntry() {
  const entry = all("#files a").find((other) => pathOf(other) === file.path);
  one("#files [aria-current]")?.removeAttribute("aria-current");
  entry?.setAttribute("aria-current", "page");
  return entry;
}

function filterEntries() {
  const words = one("#filter").value.toLowerCase().split(/\s+/);
  for (const entry of all("#files a")) entry.hidden = !words.every((word) => pathOf(entry).toLowerCase().includes(word));
}

/** Any file can be opened by its whole path, to comment on lines that did not change. Otherwise: the first match. */
async function sought(words) {
  const matches = all("#files a:not([hidden])").map(pathOf);
  if (!matches.length || matches.includes(words)) return words;
  const html = await ask(link("/part/file"), { path: words }).catch(() => "");
  return one("#shown", parse(html))?.dataset.new ? words : matches[0];
}

/** The closest listed file that matches, going round the end if need be. */
function neighbour(step, selector = "a") {
  const entries = all("#files a");
  if (step < 0) entries.reverse();
  const at = entries.findIndex((entry) => pathOf(entry) === file.path);
  return [...entries.slice(at + 1), ...entries.slice(0, Math.max(at, 0))].find((entry) => !entry.hidden && entry.matches(selector));
}

function moveByFile(step) {
  const entry = neighbour(step);
  if (entry) open(pathOf(entry));
}

/** Go to the next element that matches, here or in the next file whose entry does. */
function moveOn(step, selector, entrySelector, arrive) {
  const first = () => all(selector, pane).at(step > 0 ? 0 : -1);
  const [here, entry] = [beyond(all(selector, pane), step), neighbour(step, entrySelector)];
  if (here) arrive(here);
  else if (entry) open(pathOf(entry), () => first() && arrive(first()));
  else if (first()) arrive(first());
}

const moveByHunk = (step) => moveOn(step, ".hunk.open", ":not([data-done])", pointAtHunk);
const moveByRemark = (step) => moveOn(step, ".remark", ":has(.comments, .findings)", (remark) => point(remark, { scroll: "center" }));

function setView(name, value) {
  view[name] = value;
  point(null);
  request({ own: true });
}

// After a verdict, on to what is next: a later hunk, an earlier one, another file.
document.addEventListener("acted", ({ detail: { verb, hunk } }) => {
  if (verb === "approve" || verb === "scope") return open("");
  if (!/^(accept|reject)/.test(verb)) return request({ own: true });
  const before = all(".hunk.open", pane).map(({ id }) => id);
  const later = before.slice(before.indexOf(`hunk-${hunk}`) + 1);
  const byKey = hunkAtCursor()?.id === `hunk-${hunk}`;
  request({ own: true }, () => {
    const left = all(".hunk.open", pane);
    const entry = neighbour(1, ":not([data-done])");
    if (left.length) return byKey && pointAtHunk(left.find(({ id }) => later.includes(id)) ?? left[0]);
    if (entry) return open(pathOf(entry), () => byKey && moveByHunk(1));
  });
});

on("click", "#files a", (entry, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(pathOf(entry));
});
on("click", "[data-open]", (button) => {
  file.opened.push(JSON.parse(button.dataset.open));
  point(null);
  request({ own: true });
});
on("click", "[data-unfold]", () => {
  file.unfold = true;
  request({ asked: true });
});
on("click", "[data-reveal]", () => {
  file.reveal = !file.reveal;
  request({ own: true });
});
on("click", "[data-view]", (button) => setView(button.dataset.view, Boolean(button.value)));
on("click", "[data-read]", () => settle(true));
on("click", "[data-files]", () => document.body.classList.toggle("listing"));
on("input", "#filter", filterEntries);
on("keydown", "#filter", async (input, event) => {
  if (event.key === "Enter" && input.value) open(await sought(input.value.trim()));
  if (event.key === "Escape") pane.focus();
});
on("drawn", "#files", () => {
  markEntry();
  if (one("#filter").value) filterEntries();
});
addEventListener("popstate", () => open(new URLSearchParams(location.search).get("path") ?? "", null, { remember: false }));
narrow.addEventListener("change", () => view.split && request({ own: true }));

follow(async () => {
  for (let awaited; awaited !== pending; ) await (awaited = pending);
  await draw();
  report(request);
});

if (file.path) history.replaceState(null, "", link("/", { path: file.path }) + location.hash);
markEntry()?.scrollIntoView({ block: "nearest" });
pane.focus({ preventScroll: true });
// Reloading confirms nothing, and nor does a tab that was opened in the background.
const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
pending = settle(!reloaded && !document.hidden).catch((error) => report(request, error));

const decide = (verb) => hunkAtCursor() && one(`header [data-do=${verb}]`, hunkAtCursor())?.click();

export const keys = {
  j: () => moveByLine(1),
  k: () => moveByLine(-1),
  J: () => moveByLine(1, true),
  K: () => moveByLine(-1, true),
  h: () => moveAcross(-1),
  l: () => moveAcross(1),
  n: () => moveByHunk(1),
  p: () => moveByHunk(-1),
  N: () => moveByRemark(1),
  P: () => moveByRemark(-1),
  "]": () => moveByFile(1),
  "[": () => moveByFile(-1),
  c: comment,
  a: () => decide("accept"),
  x: () => decide("reject"),
  A: () => one("#shown > header [data-do=accept_file]")?.click(),
  s: () => setView("split", !view.split),
  e: () => setView("everything", !view.everything),
  "/": () => {
    document.body.classList.add("listing");
    one("#filter").select();
  },
};
