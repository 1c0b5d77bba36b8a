// The page of changes: keeping it current, how files are shown, verdicts, and its keys.

import { afterAction, perform, press } from "./actions.js";
import { comment, currentFile, cursor, hasRange, moveAcross, moveByLine, point, pointAt, selection, stopAtCursor } from "./cursor.js";
import { all, on, one } from "./dom.js";
import { placeDrafts } from "./drafts.js";
import { find, markCurrent } from "./list.js";
import { arrive, goTo, moveByFile, moveByRemark, moveByStop } from "./moving.js";
import { inTurn } from "./queue.js";
import { coveredHunks, release } from "./seen.js";
import { followPart, follow, link, refresherOf } from "./server.js";
import { fileAt, fileOf, filesNear, followList, keepingPlace, loadNear, markStale, narrow, reader, view } from "./stack.js";

const GROUPS_WAIT = 700; // milliseconds. In a large change the files come first, and are folded later.

const refreshOverview = followPart(one("#overview"), link("/part/overview"), keepingPlace);
const refreshList = () => refresherOf(one("#files"))();

function refreshFiles() {
  markStale();
  return loadNear();
}

function showView() {
  for (const button of all("[data-view]")) button.ariaPressed = view[button.dataset.view] === Boolean(button.value);
}

async function setView(name, value) {
  view[name] = value;
  showView();
  point(null);
  markStale();
  await Promise.all(filesNear().map((file) => file.load({ own: true })));
  loadNear();
}

const decideFile = (verb, file, how) => perform(verb, { path: file.path, hunks: coveredHunks(file) }, how);

/** With nothing at the cursor, the key only shows what it would decide. */
function decide(verb) {
  if (hasRange()) return perform(verb, selection(), { position: selection().line - 1 });
  if (!stopAtCursor()) return moveByStop(1);
  const button = one(`:scope > header [data-do=${verb}]`, stopAtCursor());
  return button?.checkVisibility({ visibilityProperty: true }) ? press(button, { position: Number(stopAtCursor().dataset.position) }) : false;
}

/** After a verdict by key: a later stop of the file, an earlier one, or the next file's first. */
async function moveOnFrom(position, container, redraw, file) {
  await redraw();
  const left = all(".stop", container).filter((stop) => !stop.closest(".arrived"));
  if (left.length) pointAt(left.find(({ dataset }) => Number(dataset.position) >= position) ?? left[0]);
  else await moveByStop(1, file);
}

async function redrawGroups() {
  await refreshOverview();
  await refreshList();
  await refreshFiles();
}

afterAction(async (verb, body, result, { position }) => {
  markStale();
  if (verb === "undo" || verb === "redo") {
    await refreshList();
    if (result.path) await fileAt(result.path)?.load({ own: true });
    return result.path && release(await goTo(result)); // what came back is the person's own doing
  }
  if (verb === "resolve_fix" && result.path) return goTo({ ...result, id: `remark-${result.id}` });
  const file = fileAt(body.path);
  const redraw = file ? () => file.load({ own: true }) : redrawGroups;
  if (position !== undefined) return moveOnFrom(position, file?.element ?? one("#overview"), redraw, file);
  if (file) await redraw();
});

on("click", "[data-whole]", (button, event) => {
  const file = fileOf(button);
  if (event.detail < 2) inTurn(() => decideFile(button.dataset.whole, file));
});
on("click", "[data-open]", (button) => {
  fileOf(button).choices.opened.push(JSON.parse(button.dataset.open));
  point(null);
  fileOf(button).load({ own: true });
});
on("click", "[data-set]", (button) => {
  const [file, name] = [fileOf(button), button.dataset.set];
  const holder = name === "reveal" ? file : file.choices;
  holder[name] = !holder[name];
  file.load({ own: true });
});
on("click", "[data-redraw]", (button) => fileOf(button).load({ own: true }));
on("click", "[data-view]", (button) => setView(button.dataset.view, Boolean(button.value)));
on("drawn", "#files", () => {
  followList();
  placeDrafts();
  markCurrent({ scroll: false });
  loadNear();
});
narrow.addEventListener("change", () => view.split && setView("split", true));

showView();
followList();
placeDrafts();
reader.focus({ preventScroll: true });
await Promise.race([refreshOverview(), new Promise((resolve) => setTimeout(resolve, GROUPS_WAIT))]);
await arrive();
await Promise.all(filesNear().map((file) => file.ready()));
markCurrent();
follow(refreshFiles);
on("drawn", "#overview", () => Promise.all([refreshFiles(), refreshList()])); // other hunks may be folded now
new ResizeObserver(() => loadNear()).observe(reader);
reader.addEventListener("scroll", () => loadNear());

export const keys = {
  j: () => moveByLine(1),
  k: () => moveByLine(-1),
  J: () => moveByLine(1, true),
  K: () => moveByLine(-1, true),
  h: () => moveAcross(-1),
  l: () => moveAcross(1),
  n: () => moveByStop(1),
  p: () => moveByStop(-1),
  N: () => moveByRemark(1),
  P: () => moveByRemark(-1),
  "]": () => moveByFile(1),
  "[": () => moveByFile(-1),
  c: comment,
  a: () => decide("accept"),
  x: () => decide("reject"),
  A() {
    const file = currentFile();
    if (!file || cursor()?.closest("#overview") || !one("[data-whole]", file.element)) return false;
    return decideFile("accept_file", file, { position: 0 });
  },
  r: () => {
    const button = cursor()?.matches(".remark") && (one("[data-do=resolve_fix]", cursor()) ?? one("[data-do=resolve]", cursor()));
    return button ? press(button) : false;
  },
  s: () => setView("split", !view.split),
  e: () => setView("everything", !view.everything),
  "/": find,
};
