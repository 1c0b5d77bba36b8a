// The line that keys act on, and the selection that a comment is for.

import { all, on, one } from "./dom.js";
import { compose } from "./drafts.js";

let head = null; // a line, or the header of a hunk that has none
let tail = null; // where the selection began
let dragging = false;

const sideOf = (line) => (line.matches(".removed") ? "old" : "new");
const numberOf = (line) => Number(line.dataset.line);
const follows = (element, other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;

export const hunkAtCursor = () => (head?.isConnected ? head.closest(".hunk.open") : null);

export function point(line, { extend = false, scroll = null } = {}) {
  if (!(extend && tail?.isConnected && tail.dataset.line)) tail = line;
  else if (!line?.dataset.line || sideOf(line) !== sideOf(tail)) return; // a range lies on one side
  head = line;
  showCursor();
  if (scroll) line?.scrollIntoView({ block: scroll });
}

export function showCursor() {
  for (const marked of all(".cursor, .selected, .current", one("#file"))) marked.classList.remove("cursor", "selected", "current");
  if (!head?.isConnected) return;
  head.classList.add("cursor");
  hunkAtCursor()?.classList.add("current");
  if (head === tail) return;
  const { side, line, end_line } = selection();
  for (const other of all("#diff [data-line]")) {
    if (sideOf(other) === side && numberOf(other) >= line && numberOf(other) <= end_line) other.classList.add("selected");
  }
}

function selection() {
  const ends = [numberOf(head), numberOf(tail)];
  return { side: sideOf(head), line: Math.min(...ends), end_line: Math.max(...ends) };
}

/** The first of `elements` past the cursor or, without one, in view. */
export function beyond(elements, step) {
  const { top, bottom } = one("#file").getBoundingClientRect();
  const isPast = (element) => {
    if (head?.isConnected) return !element.contains(head) && (step > 0 ? follows(element, head) : follows(head, element));
    return step > 0 ? element.getBoundingClientRect().top >= top : element.getBoundingClientRect().top < bottom;
  };
  return step > 0 ? elements.find(isPast) : elements.findLast(isPast);
}

export function moveByLine(step, extend) {
  const column = head?.previousElementSibling ? -1 : 0;
  const fits = (line) => !line.matches(".none") && (!extend || !tail || sideOf(line) === sideOf(tail));
  const rows = all("#diff .row");
  const own = rows.indexOf(head?.parentNode);
  for (let at = own < 0 ? rows.indexOf(beyond(rows, step)) : own + step; rows[at]; at += step) {
    const line = [...rows[at].children].filter(fits).at(column);
    if (line) return point(line, { extend, scroll: "nearest" });
  }
}

export function moveAcross(step) {
  const other = step > 0 ? head?.nextElementSibling : head?.previousElementSibling;
  if (other?.matches(".line:not(.none)")) point(other);
}

export function pointAtHunk(hunk) {
  point(one(".line.removed, .line.added", hunk) ?? one("header", hunk));
  hunk.scrollIntoView({ block: hunk.offsetHeight < one("#file").offsetHeight * 0.7 ? "center" : "start" });
}

export function comment() {
  const file = one("#shown").dataset;
  if (!(head?.isConnected && head.dataset.line)) return one("#shown > header [data-write]")?.click();
  const body = { path: decodeURIComponent(file.path), drawn: file.drawn, ...selection() };
  compose({ verb: "comment", body, version: file[body.side] });
}

on("mousedown", "#diff .line:not(.none)", (line, event) => {
  if (event.button) return;
  dragging = event.target.matches("[data-line] > i");
  if (dragging) event.preventDefault(); // no selecting of text
  point(line, { extend: dragging && event.shiftKey });
  one("#diff").dataset.column = line.previousElementSibling ? "right" : "left"; // text is selected in one column
});
on("mouseover", "#diff [data-line]", (line) => dragging && point(line, { extend: true }));
addEventListener("mouseup", () => {
  if (dragging) comment();
  dragging = false;
});
