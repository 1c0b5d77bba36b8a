// What has really been before the person: on the screen, in a visible tab, for longer than it takes to scroll past.

import { all, one } from "./dom.js";
import { report, tell } from "./server.js";

const PAUSE = 200; // milliseconds

const watchers = [];
const passed = new Set(); // the tops and bottoms that have been on the screen
let [previous, current] = [new Set(), new Set()];
let atOnce = false;

/** `watcher` is called a few times a second while the person can see the page. */
export const watch = (watcher) => watchers.push(watcher);

export function hasStayed(key) {
  current.add(key);
  return atOnce || previous.has(key);
}

/** Whether the element's top and its last line have been on the screen, not necessarily together. */
export function hasPassed(key, element) {
  const screen = one("main").getBoundingClientRect();
  for (const [end, part] of [["top", element], ["bottom", all(".row, .moved", element).at(-1) ?? element]]) {
    const y = part.getBoundingClientRect()[end];
    if (y >= screen.top - 1 && y <= screen.bottom + 1 && hasStayed(`${end} ${key}`)) passed.add(`${end} ${key}`);
  }
  return passed.has(`top ${key}`) && passed.has(`bottom ${key}`);
}

export const forgetPassed = (key) => ["top", "bottom"].forEach((end) => passed.delete(`${end} ${key}`));

export const record = (verb, body) => tell(verb, body).then(() => report(record), (error) => report(record, error));

function sample(isLooking) {
  [previous, current, atOnce] = [current, new Set(), isLooking];
  if (!document.hidden && !one("dialog[open]")) for (const watcher of watchers) watcher();
}

/** The person acted, so they are looking. */
export const lookNow = () => sample(true);

setInterval(() => sample(false), PAUSE);
addEventListener("click", lookNow, { capture: true });

// The sections of a comparison, such as a comment's fix.
const recorded = new Set();
watch(() => {
  const read = all("[data-section]").filter((section) => section.checkVisibility() && hasPassed(section.id, section));
  for (const [since, sections] of Map.groupBy(read, ({ dataset }) => dataset.since)) {
    if (sections.every(({ id }) => recorded.has(id))) continue;
    for (const { id } of sections) recorded.add(id);
    record("see_sections", { since, sections: sections.map(({ dataset }) => dataset.section) });
  }
});
