// The list of files: its folders, and finding a file or changed text.

import { currentFile } from "./cursor.js";
import { all, on, one, parse, remembered } from "./dom.js";
import { open } from "./moving.js";
import { ask, coalesced, follow, link } from "./server.js";
import { pathOf, reader, view } from "./stack.js";

const filter = one("#filter");
const collapsed = remembered("collapsed", {});

export function markCurrent({ scroll = true } = {}) {
  const [entry, marked] = [currentFile()?.entry, one("#files [aria-current]")];
  if (entry === marked) return;
  marked?.removeAttribute("aria-current");
  entry?.setAttribute("aria-current", "page");
  if (scroll && entry?.checkVisibility()) entry.scrollIntoView({ block: "nearest" });
}

/** While the person looks for a file, no folder hides it. */
function showEntries() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const entry of all("#files a")) entry.hidden = !words.every((word) => pathOf(entry).toLowerCase().includes(word));
  for (const folder of all("#files details")) folder.open = Boolean(filter.value) || !collapsed[folder.dataset.folder];
}

const search = coalesced(async () => {
  const text = filter.value.trim();
  const html = text.length > 1 ? await ask(link("/part/search"), { text, everything: view.everything }) : "";
  one("#matches").replaceChildren(parse(html));
});

/** A whole path comes first, even of a file that did not change. Then the first name that matches, then the first line. */
async function sought(words) {
  const whole = new URL(link("/", { path: words }), location);
  const html = await ask(link("/part/file"), { path: words }).catch(() => "");
  if (one(".shown", parse(html))?.dataset.new) return whole;
  await search();
  return one("#files a:not([hidden])") ?? one("#matches a");
}

export function find() {
  document.body.classList.add("listing");
  filter.select();
}

on("click", "[data-files]", () => document.body.classList.toggle("listing"));
on("click", "#files summary", ({ parentNode: { dataset, open } }, event) => {
  event.preventDefault();
  for (const within of all(`#files [data-folder^="${dataset.folder}"]`)) {
    collapsed[within.dataset.folder] = open;
    within.open = !open;
  }
});
on("input", "#filter", () => {
  showEntries();
  search();
});
on("keydown", "#filter", async (_, event) => {
  if (event.key === "Escape") reader.focus();
  const address = event.key === "Enter" && filter.value && (await sought(filter.value.trim()));
  if (address) open(address);
});
on("drawn", "#files", showEntries);
reader.addEventListener("scroll", () => markCurrent());
follow(search);
showEntries();
