// The line that keys act on, and the selection that a comment or a verdict is for.

import { all, on, one } from "./dom.js";
import { compose } from "./drafts.js";
import { fileOf, filesNear, isOnScreen, reader } from "./stack.js";

let head = null; // a line, a remark, or the header of a file, a group or a hunk that has no lines
let tail = null; // where the selection began
let dragging = false;

const sideOf = (line) => (line.matches(".removed") ? "old" : "new");
const follows = (element, other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;

/** Keys never act on what was scrolled away. */
export const cursor = () => (isOnScreen(head) ? head : null);
export const stopAtCursor = () => cursor()?.closest(".stop, .hunk.open");
export const currentFile = () => fileOf(cursor()) ?? filesNear()[0];
export const hasRange = () => Boolean(cursor()) && head !== tail;

export function point(line, { extend = false, scroll = null } = {}) {
  if (!(extend && tail?.isConnected && tail.dataset.line)) tail = line;
  else if (!line?.dataset.line || sideOf(line) !== sideOf(tail) || fileOf(line) !== fileOf(tail)) return; // a range lies on one side
  head = line;
  if (scroll) line?.scrollIntoView({ block: scroll });
  showCursor();
}

function showCursor() {
  for (const marked of all(".cursor, .selected, .current", reader)) marked.classList.remove("cursor", "selected", "current");
  if (!head?.isConnected) return;
  head.classList.add("cursor");
  head.closest(".stop, .hunk.open")?.classList.add("current");
  if (head === tail) return;
  const { side, line, end_line } = selection();
  for (const other of all("[data-line]", fileOf(head).element)) {
    if (sideOf(other) === side && other.dataset.line >= line && other.dataset.line <= end_line) other.classList.add("selected");
  }
}

export function selection() {
  const ends = [head, tail].flatMap(({ dataset }) => [Number(dataset.line), Number(dataset.last ?? dataset.line)]);
  const { path, shown } = fileOf(head);
  return { path, drawn: shown.drawn, side: sideOf(head), line: Math.min(...ends), end_line: Math.max(...ends) };
}

/** The first of `elements` past the cursor or, without one, on the screen. */
export function beyond(elements, step) {
  const [{ top, bottom }, from] = [reader.getBoundingClientRect(), cursor()];
  const isPast = (element) => {
    if (from) return !element.contains(from) && (step > 0 ? follows(element, from) : follows(from, element));
    return step > 0 ? element.getBoundingClientRect().top >= top : element.getBoundingClientRect().top < bottom;
  };
  return step > 0 ? elements.find(isPast) : elements.findLast(isPast);
}

export function moveByLine(step, extend) {
  const column = head?.previousElementSibling ? -1 : 0;
  const fits = (line) => !line.matches(".none") && (!extend || !tail || sideOf(line) === sideOf(tail));
  const rows = all(".diff .row");
  const own = rows.indexOf(cursor()?.parentNode);
  for (let at = own < 0 ? rows.indexOf(beyond(rows, step)) : own + step; rows[at]; at += step) {
    const line = [...rows[at].children].filter(fits).at(column);
    if (line) return point(line, { extend, scroll: "nearest" });
  }
}

export function moveAcross(step) {
  const other = step > 0 ? head?.nextElementSibling : head?.previousElementSibling;
  if (other?.matches(".line:not(.none)")) point(other);
}

/** A hunk, a group or a remark. */
export function pointAt(stop) {
  stop.scrollIntoView({ block: stop.offsetHeight < reader.offsetHeight * 0.7 ? "center" : "start" });
  const line = one(".row > :is(.removed, .added)", stop);
  point(stop.matches(".remark") ? stop : isOnScreen(line) ? line : one("header", stop));
}

export function comment() {
  if (!cursor()?.dataset.line) {
    const header = one("header", cursor()?.closest(".mechanical") ?? currentFile()?.element ?? reader);
    return header && one("[data-write]", header)?.click();
  }
  const body = selection();
  const isChanged = Boolean(one(".hunk.open .row > :is(.cursor, .selected):is(.removed, .added)"));
  compose({ verb: "comment", body, version: fileOf(head).shown[body.side], isChanged });
}

on("drawn", ".file", (element, { detail: { before } }) => {
  // Outside a hunk, the same element may now hold another line.
  const hasMoved = element.contains(head) && head.dataset.line && before?.drawn !== fileOf(element).shown.drawn;
  if (hasMoved && !head.closest(".hunk")) head = null;
  if (!tail?.isConnected) tail = head;
  showCursor();
});
on("drawn", "#overview", showCursor);
on("mousedown", ".row > .line:not(.none)", (line, event) => {
  if (event.button) return;
  dragging = event.target.matches("[data-line] > i");
  if (dragging) event.preventDefault(); // no selecting of text
  point(line, { extend: dragging && event.shiftKey });
  line.closest(".diff").dataset.column = line.previousElementSibling ? "right" : "left"; // text is selected in one column
});
on("mouseover", ".diff [data-line]", (line) => dragging && point(line, { extend: true }));
addEventListener("mouseup", () => {
  if (dragging) comment();
  dragging = false;
});
