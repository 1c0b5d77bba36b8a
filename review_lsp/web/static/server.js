// Talking to the server, and keeping what the page shows up to date.

import { morph, one, parse } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const refreshers = [];
const troubles = new Map();

export const link = (address, query) => `${address}?${new URLSearchParams({ token, ...query })}`;

let seeing = Promise.resolve();

/** Tell the server that the person has something before them. Later requests wait for that, since verdicts rest on it. */
export function tell(verb, body) {
  const told = ask(link(`/do/${verb}`), body);
  seeing = told.catch(() => {});
  return told;
}

/** The server's answer as text. A refusal is thrown, with its sentence and next step. */
export async function ask(url, body) {
  await seeing;
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(document.body.dataset.offline);
  const text = await response.text();
  const type = response.headers.get("Content-Type");
  if (response.ok || type.includes("html")) return text;
  const { message, notes, offers } = type.includes("json") ? JSON.parse(text) : { message: text, notes: [] };
  throw Object.assign(new Error([message, ...notes].join(" ")), { offers });
}

let toastTimer;

export function toast({ message, notes = [], offers = "" }, bad = false) {
  const box = one("#toast");
  box.replaceChildren(...[message, ...notes].map((line) => Object.assign(document.createElement("p"), { textContent: line })));
  box.append(parse(offers));
  box.className = bad ? "bad" : notes.length ? "noted" : "";
  box.hidePopover();
  box.showPopover(); // anew, so that it lies above an open dialog
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), bad || notes.length ? 10000 : 3000);
}

/** Like `ask`, but a refusal is shown to the person, and gives null. */
export const askOrSay = (url, body) => ask(url, body).catch((error) => (toast(error, true), null));

/** While a part cannot be read, the page says so: what it shows is out of date. */
export function report(source, error) {
  if (error) troubles.set(source, error.message);
  else if (!troubles.delete(source)) return;
  Object.assign(one("#trouble"), { hidden: !troubles.size, textContent: [...new Set(troubles.values())].join(" ") });
}

/** Runs `task` never twice at once, and once more if it is asked for meanwhile. A failure is reported on the page. */
export function coalesced(task) {
  let running = null;
  let next = null;
  const run = () => task().then(() => report(task), (error) => report(task, error)).finally(() => (running = null));
  const start = () => {
    if (!running) return (running = run());
    return (next ??= running.then(() => ((next = null), start())));
  };
  return start;
}

/** Call `refresh` after each change to the review. */
export const follow = (refresh) => refreshers.push(refresh);
export const refreshAll = () => refreshers.forEach((refresh) => refresh());

const parts = new Map();
export const refresherOf = (part) => parts.get(part);

/** Gives a function that makes an element as the server gives it at `address` or, without one, as it is in this page. */
export function drawPart(part, address, applying = (change) => change()) {
  let last;
  return coalesced(async () => {
    const html = await ask(address || location.href);
    if (html === last) return;
    last = html;
    const next = address ? parse(html) : one("#sheet", parse(html));
    if (!next) return location.reload(); // an error has passed, and the page is of another kind
    applying(() => morph(part, next));
    part.dispatchEvent(new Event("drawn", { bubbles: true }));
  });
}

export function followPart(part, address, applying) {
  const refresh = drawPart(part, address, applying);
  parts.set(part, refresh);
  follow(refresh);
  return refresh;
}

export function listen() {
  // Browsers allow few connections to one server, so a hidden tab gives up its own.
  let events;
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource(link("/events"));
    events.onopen = () => report(listen);
    events.onerror = () => report(listen, new Error(document.body.dataset.offline));
    events.onmessage = ({ data }) => (data === "changed" || one(".running")) && refreshAll();
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
