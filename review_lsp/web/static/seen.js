// Telling the server what has really been before the person, and marking what is new to them.

import { all, on, one, remembered } from "./dom.js";
import { report, tell } from "./server.js";
import { fileOf, filesNear, isOnScreen, reader } from "./stack.js";

const PAUSE = 200; // milliseconds. What is on the screen for less than this was only scrolled past.

// The ids of hunks, by file. `fresh` ones came since the person last looked. `held` ones came while they were looking,
// and so count as seen only once they say so.
const marks = remembered("marks", {});
const marksOf = (file) => (marks[file.element.id] ??= { fresh: [], held: [] });
const ids = (words) => words.split(" ").filter(Boolean);
const told = new Set(); // since their files were last drawn
const passed = new Set(); // the edges of hunks that have been on the screen
let lastSample = new Set();

on("drawn", ".file", (element, { detail: { before } }) => {
  const file = fileOf(element);
  const [shown, own] = [file.shown, marksOf(file)];
  const [hunks, unseen] = [ids(shown.hunks), ids(shown.unseen)];
  const wasWritten = before ? before.new !== shown.new : file.isLate;
  const arrived = wasWritten && isOnScreen(element) ? unseen.filter((id) => !before?.hunks.includes(id)) : [];
  file.isLate = false;
  own.held = unseen.filter((id) => own.held.includes(id) || arrived.includes(id));
  own.fresh = hunks.filter((id) => [own.fresh, own.held, shown.late].some((list) => list.includes(id)));
  for (const id of unseen) if (told.delete(id)) for (const edge of edgesOf(id)) passed.delete(edge);
  showMarks(file);
});

function showMarks(file) {
  const { fresh, held } = marksOf(file);
  for (const hunk of all(".hunk", file.element)) {
    const id = hunk.id.slice("hunk-".length);
    hunk.classList.toggle("fresh", fresh.includes(id));
    hunk.classList.toggle("arrived", held.includes(id));
  }
  one(".held", file.element).hidden = !held.length;
}

/** From now on the file's new hunks count like any others: as seen once they have been on the screen. */
export function release(file) {
  marksOf(file).held = [];
  if (file.shown) showMarks(file);
}

/** What Accept file and Reject file cover: all that is drawn, except what is new and has not been seen. */
export function coveredHunks(file) {
  const isUnread = (id) => marksOf(file).fresh.includes(id) && file.shown.unseen.includes(id) && !told.has(id);
  return ids(file.shown.hunks).filter((id) => !isUnread(id));
}

const edgesOf = (id) => [`top ${id}`, `bottom ${id}`];

/** A hunk is seen once both its ends have been on the screen. `atOnce`: the person acted, so they are looking. */
function sample(atOnce) {
  const current = new Set();
  const screen = reader.getBoundingClientRect();
  const hasStayed = (key) => current.add(key) && (atOnce || lastSample.has(key));
  const isBehind = document.hidden || one("dialog[open]");
  for (const file of isBehind ? [] : filesNear().filter(({ shown }) => shown?.unreviewed)) {
    const seen = ids(file.shown.unseen).filter((id) => {
      const box = !told.has(id) && !marksOf(file).held.includes(id) && one(`#hunk-${id}`, file.element)?.getBoundingClientRect();
      if (!box) return false;
      const [top, bottom] = edgesOf(id);
      for (const [edge, y] of [[top, box.top], [bottom, box.bottom]]) {
        if (y >= screen.top - 1 && y <= screen.bottom + 1 && hasStayed(edge)) passed.add(edge);
      }
      return passed.has(top) && passed.has(bottom);
    });
    if (seen.length) send("see", { drawn: file.shown.unreviewed, hunks: seen }, seen);
  }
  const groups = one("#groups");
  const listed = !isBehind && isOnScreen(groups) && groups.dataset.listed;
  if (listed && !told.has(listed) && hasStayed(listed)) send("see_groups", { drawn: listed }, [listed]);
  lastSample = current;
}

function send(verb, body, keys) {
  for (const key of keys) told.add(key);
  tell(verb, body).then(() => report(send), (error) => report(send, error));
}

export const lookNow = () => sample(true);

setInterval(() => sample(false), PAUSE);
addEventListener("click", lookNow, { capture: true });
on("click", "[data-read]", (button) => {
  release(fileOf(button));
  lookNow();
});
