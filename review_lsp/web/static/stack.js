// All files in one scroll. Only those near the screen hold their lines; the others are empty boxes of the same height.

import { all, morph, one, parse, remembered } from "./dom.js";
import { ask, coalesced, link, report } from "./server.js";

export const reader = one("#reader");
export const view = remembered("view", { everything: false, split: false });
export const narrow = matchMedia("(width < 60rem)");

const stack = one("#stack");
const choices = remembered("choices", {}); // by path: how the person chose to see the file
const files = new Map(); // by path
const renamed = new Map(); // by the path that it had
const loaded = new Set();
const LOAD_WITHIN = 1; // screens
const DROP_PAST = 4;
let listed = false;

export const pathOf = (anchor) => new URLSearchParams(anchor.search).get("path");
export const fileAt = (path) => renamed.get(path) ?? files.get(path);
export const fileOf = (element) => files.get(element?.closest(".file")?.dataset.path);
export const allFiles = () => [...stack.children].map(fileOf);

class File {
  entry = null; // in the list, unless the person opened a file that did not change
  stale = true;
  reveal = false; // never remembered
  #html = "";
  #latest = null;

  constructor(path) {
    this.path = path;
    this.isLate = listed; // it came while the page was open
    this.element = Object.assign(document.createElement("article"), { className: "file", id: `file-${encodeURIComponent(path)}` });
    this.element.dataset.path = path;
    files.set(path, this);
  }

  get choices() {
    return (choices[this.element.id] ??= { opened: [] });
  }

  /** What the server said of the file, if it is loaded. */
  get shown() {
    return one(".shown", this.element)?.dataset;
  }

  /** `own`: the person asked for this, so it may move lines that they are writing on. */
  load({ own = false } = {}) {
    this.stale = false;
    const asked = { path: this.path, ...this.choices, ...view, split: view.split && !narrow.matches, reveal: this.reveal };
    const loading = ask(link("/part/file"), asked).then(
      (html) => (loading === this.#latest ? this.#draw(html, own) : this.#latest),
      (error) => this.#fail(error),
    );
    return (this.#latest = loading);
  }

  ready() {
    return this.stale ? this.load() : this.#latest;
  }

  #fail(error) {
    delete this.choices.unchanged; // a mistyped path must not fail for as long as the tab lasts
    if (files.get(this.path) === this) report(this, error);
  }

  #draw(html, own) {
    report(this);
    const [before, next] = [this.shown && { ...this.shown }, parse(html)];
    if (!own && one(".diff .composer.on-lines", this.element) && one(".shown", next).dataset.drawn !== before.drawn) {
      this.#html = "";
      return keepingPlace(() => (one(".frozen", this.element).hidden = false));
    }
    keepingPlace(() => {
      if (html !== this.#html) morph(this.element, next);
      this.element.style.height = "";
      this.element.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: { before } }));
    });
    this.#html = html;
    loaded.add(this);
  }

  drop() {
    this.element.style.height = `${this.element.getBoundingClientRect().height}px`;
    this.element.replaceChildren();
    [this.#html, this.#latest, this.stale] = ["", null, true];
    loaded.delete(this);
    report(this);
  }
}

/** Give the stack the files of the list, in its reading order. Files that did not change come last. */
export function followList() {
  const entries = all("#files a");
  for (const file of files.values()) file.entry = null;
  renamed.clear();
  const wanted = entries.map((entry) => Object.assign(files.get(pathOf(entry)) ?? new File(pathOf(entry)), { entry }));
  for (const { path, unchanged } of Object.values(choices)) {
    if (unchanged && !files.get(path)?.entry) wanted.push(files.get(path) ?? new File(path));
  }
  keepingPlace(() => {
    const kept = new Set(wanted);
    for (const file of [...files.values()].filter((file) => !kept.has(file))) {
      file.drop();
      file.element.remove();
      files.delete(file.path);
    }
    let at = stack.firstChild;
    for (const file of wanted) {
      if (file.element === at) at = at.nextSibling;
      else stack.insertBefore(file.element, at);
      if (!file.shown) file.element.style.height ||= `${5 + 1.25 * Math.min(file.entry?.dataset.rows ?? 20, 2000)}rem`;
      const from = file.entry?.dataset.from && decodeURIComponent(file.entry.dataset.from);
      if (from && !files.has(from)) renamed.set((file.element.dataset.from = from), file);
    }
  });
  listed = true;
}

/** Add a file that is not in the list, with its lines shown. */
export function addUnchanged(path) {
  Object.assign(new File(path).choices, { path, unchanged: true, opened: [[0, 5000]] });
  followList();
  return files.get(path);
}

const topOf = (element) => element.getBoundingClientRect().top - reader.getBoundingClientRect().top;
const bottomOf = (element) => topOf(element) + element.offsetHeight;
export const isOnScreen = (element) => Boolean(element?.isConnected) && bottomOf(element) > 0 && topOf(element) < reader.clientHeight;

/** The files on the screen, or within so many screens of it. */
export function filesNear(screens = 0) {
  if (!reader.clientHeight) return []; // a narrow window shows the list instead
  const [margin, elements, found] = [screens * reader.clientHeight, stack.children, []];
  let [first, last] = [0, elements.length];
  while (first < last) {
    const middle = (first + last) >> 1;
    if (bottomOf(elements[middle]) > 1 - margin) last = middle;
    else first = middle + 1;
  }
  for (let at = elements[first]; at && topOf(at) < reader.clientHeight + margin; at = at.nextSibling) found.push(fileOf(at));
  return found;
}

/** An edit anywhere in a hunk replaces all of it. Gives a function that finds the same lines in its successor, and holds them still. */
function linesOnScreen(hunk, file) {
  const keyOf = (line) => `${line.matches(".removed")} ${one("code", line).textContent}`;
  const linesOf = (within) => all(".row > :is(.added, .removed)", within);
  const known = new Set(all(".hunk", file.element));
  const read = linesOf(hunk).filter(isOnScreen).map((line) => [keyOf(line), topOf(line)]);
  return () => {
    const lines = Map.groupBy(all(".hunk", file.element).filter((each) => !known.has(each)).flatMap(linesOf), keyOf);
    const [key, top] = read.find(([key]) => lines.get(key)?.length === 1) ?? [];
    if (key) reader.scrollTop += topOf(lines.get(key)[0]) - top;
    return Boolean(key);
  };
}

/** Make a change without moving what the person is reading. */
export function keepingPlace(change) {
  const onScreen = filesNear();
  const file = onScreen.find((each) => each.shown) ?? onScreen[0];
  if (!file || topOf(stack) > 0 || !reader.scrollTop) return change();
  const pointed = all(".composer:focus-within, .cursor:not(header)", stack).find(isOnScreen);
  const pointedTop = pointed && topOf(pointed);
  const above = [file.element, ...all(".hunk", file.element).filter((hunk) => topOf(hunk) <= 0)];
  const others = onScreen.slice(onScreen.indexOf(file) + 1).map(({ element }) => element);
  const tops = new Map([...above.reverse(), ...others].map((element) => [element, topOf(element)]));
  const [first] = above;
  const followLines = first !== file.element && linesOnScreen(first, file);
  change();
  if (pointed?.isConnected) return void (reader.scrollTop += topOf(pointed) - pointedTop);
  if (followLines && !first.isConnected && followLines()) return;
  const anchor = [...tops.keys()].find((element) => element.isConnected);
  if (!anchor) return;
  // If the person was inside something that has gone, what followed it begins at the top.
  const inside = anchor !== first && above.includes(anchor) ? Math.min(tops.get(first), 0) : 0;
  reader.scrollTop += topOf(anchor) - tops.get(anchor) + inside;
  if (file.element.isConnected && bottomOf(file.element) < 0) reader.scrollTop += topOf(file.element);
}

export const place = () => filesNear().map(({ path, element }) => ({ path, offset: -topOf(element) }))[0];

export const loadNear = coalesced(async () => {
  for (let file; (file = [...filesNear(), ...filesNear(LOAD_WITHIN)].find((each) => each.stale)); ) await file.load();
  const near = new Set(filesNear(DROP_PAST));
  for (const file of loaded) if (near.size && !near.has(file) && !one(".composer", file.element)) file.drop();
});

export function markStale() {
  for (const file of files.values()) file.stale = true;
}
