// Going to a file, a line or the next thing to decide, and coming back to where the person was.

import { beyond, currentFile, cursor, point, pointAt } from "./cursor.js";
import { all, on, one, remembered } from "./dom.js";
import { release } from "./seen.js";
import { addUnchanged, allFiles, fileAt, fileOf, isOnScreen, pathOf, place, reader } from "./stack.js";

const last = remembered("place", {});

const lineIn = (file, side, line) =>
  one(`.line${side === "old" ? ".removed" : ":not(.removed)"}[data-line="${line}"], .moved[data-side="${side}"][data-first="${line}"]`, file.element);

export async function goTo({ path, side = "new", line, id }) {
  const file = fileAt(path) ?? addUnchanged(path);
  document.body.classList.remove("listing");
  reader.focus({ preventScroll: true });
  file.element.scrollIntoView();
  await file.ready();
  if (line && !lineIn(file, side, line)) {
    file.choices.opened.push([Math.max(line - 4, 0), line + 3]);
    Object.assign(file.choices, { unfold: true, rendered: false });
    await file.load({ own: true });
  }
  const target = (id && document.getElementById(id)) || (line && lineIn(file, side, line));
  if (!target) file.element.scrollIntoView();
  point(target || one("header", file.element), { scroll: target && "center" });
  return file;
}

/** The person chose the file, so nothing in it comes as a surprise. */
export async function open(address, { remember = true } = {}) {
  const { path, side, line } = Object.fromEntries(new URLSearchParams(address.search));
  if (remember && address.href !== location.href) history.pushState(null, "", address.href);
  if (path) release(await goTo({ path, side, line: Number(line), id: address.hash.slice(1) }));
  else reader.scrollTop = 0;
}

/** The groups above the files count as one more file, before the first. */
const overview = { element: one("#overview"), ready() {} };
const isAtOverview = () => isOnScreen(one("#overview > *:last-child")) && !fileOf(cursor());

/** All the others, going round the end, and then `file` itself. */
function following(file, step) {
  const files = [overview, ...allFiles()];
  if (step < 0) files.reverse();
  const after = files.indexOf(file) + 1;
  return [...files.slice(after), ...files.slice(0, after)];
}

export function moveByFile(step) {
  const file = following(isAtOverview() ? overview : currentFile(), step).find(({ path, entry }) => path && !entry?.hidden);
  return file && goTo(file);
}

/** Go to the next element that matches. Only files whose entry matches are loaded to look for one. */
async function moveOn(step, selector, entrySelector, from) {
  const current = from ?? (isAtOverview() ? overview : currentFile());
  await current?.ready();
  const here = !from && current && beyond(all(selector, current.element), step);
  if (here) return pointAt(here);
  for (const file of following(current, step)) {
    if (file !== overview && (file.entry?.hidden || !file.entry?.matches(entrySelector))) continue;
    await file.ready();
    const found = all(selector, file.element).at(step > 0 ? 0 : -1);
    if (found) return pointAt(found);
  }
}

/** With `from`, the search begins after that file. */
export const moveByStop = (step, from) => moveOn(step, ".stop", ":not([data-done], [data-grouped])", from);
export const moveByRemark = (step) => moveOn(step, ".remark", ":has(.comments, .findings)");

/** An address with a path leads there, but a reload, Back and the Changes tab lead to where the person was. */
export async function arrive() {
  const isNew = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  const { path, offset } = last;
  if (pathOf(location) && (isNew || !fileAt(path))) return open(location, { remember: false });
  const file = fileAt(path);
  await file?.ready();
  file?.element.scrollIntoView();
  if (file) reader.scrollTop += offset;
}

reader.addEventListener("scroll", () => Object.assign(last, { path: null }, reader.scrollTop && place()));
addEventListener("popstate", () => open(location, { remember: false }));
on("click", "#changes a[href^='#']", (anchor, event) => {
  event.preventDefault();
  if (one(anchor.hash)) pointAt(one(anchor.hash));
});
on("click", "#changes a[href^='/?']", (anchor, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(anchor);
});
