// Telling the server which hunks the person has seen, and marking those that are new to them.

import { all, on, one, remembered } from "./dom.js";
import { forgetPassed, hasPassed, hasStayed, lookNow, record, watch } from "./sight.js";
import { fileOf, filesNear, isOnScreen } from "./stack.js";

// The ids of hunks, by file. `fresh` ones came since the person last looked. `held` ones came while they were looking,
// and so count as seen only once they say so.
const marks = remembered("marks", {});
const marksOf = (file) => (marks[file.element.id] ??= { fresh: [], held: [] });
const ids = (words) => words.split(" ").filter(Boolean);
const told = new Set(); // since their files were last drawn

on("drawn", ".file", (element, { detail: { before } }) => {
  const file = fileOf(element);
  const [shown, own] = [file.shown, marksOf(file)];
  const [hunks, unseen] = [ids(shown.hunks), ids(shown.unseen)];
  const wasWritten = before ? before.new !== shown.new : file.isLate;
  const arrived = wasWritten && isOnScreen(element) ? unseen.filter((id) => !before?.hunks.includes(id)) : [];
  file.isLate = false;
  own.held = unseen.filter((id) => own.held.includes(id) || arrived.includes(id));
  own.fresh = hunks.filter((id) => [own.fresh, own.held, shown.late].some((list) => list.includes(id)));
  for (const id of unseen) if (told.delete(id)) forgetPassed(id);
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

function send(verb, body, keys) {
  for (const key of keys) told.add(key);
  record(verb, body);
}

watch(() => {
  for (const file of filesNear().filter(({ shown }) => shown?.unreviewed)) {
    const seen = ids(file.shown.unseen).filter((id) => {
      const hunk = !told.has(id) && !marksOf(file).held.includes(id) && one(`#hunk-${id}`, file.element);
      return hunk && hasPassed(id, hunk);
    });
    if (seen.length) send("see", { drawn: file.shown.unreviewed, hunks: seen }, seen);
  }
  const listed = isOnScreen(one("#groups")) && one("#groups").dataset.listed;
  if (listed && !told.has(listed) && hasStayed(listed)) send("see_groups", { drawn: listed }, [listed]);
});

on("click", "[data-read]", (button) => {
  release(fileOf(button));
  lookNow();
});
