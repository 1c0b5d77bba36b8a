// Talking to the server, and keeping what the page shows up to date.

import { all, morph, one, parse } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const refreshers = [];
const troubles = new Map();

export const link = (address, query) => `${address}?${new URLSearchParams({ token, ...query })}`;

let seeing = Promise.resolve();

/** Tell the server that the person has a file before them. Later requests wait for that, since verdicts rest on it. */
export function see(drawn) {
  const told = ask(link("/do/see"), { drawn });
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
  const { message, notes } = type.includes("json") ? JSON.parse(text) : { message: text, notes: [] };
  throw new Error([message, ...notes].join(" "));
}

let toastTimer;

export function toast(message, notes = [], bad = false) {
  const box = one("#toast");
  box.replaceChildren(...[message, ...notes].map((line) => Object.assign(document.createElement("p"), { textContent: line })));
  box.className = bad ? "bad" : notes.length ? "noted" : "";
  box.hidePopover();
  box.showPopover(); // anew, so that it lies above an open dialog
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), bad || notes.length ? 10000 : 3000);
}

/** Like `ask`, but a refusal is shown to the person, and gives null. */
export const askOrSay = (url, body) => ask(url, body).catch((error) => (toast(error.message, [], true), null));

/** Do one of the server's actions, and say how it went. */
export async function act(verb, body) {
  const answer = await askOrSay(link(`/do/${verb}`), body);
  if (answer === null) return false;
  const { message, notes } = JSON.parse(answer);
  if (message) toast(message, notes);
  return true;
}

/** While a part cannot be read, the page says so: what it shows is out of date. */
export function report(source, error) {
  if (error) troubles.set(source, error.message);
  else troubles.delete(source);
  Object.assign(one("#trouble"), { hidden: !troubles.size, textContent: [...new Set(troubles.values())].join(" ") });
  one("#trouble").dispatchEvent(new Event("drawn", { bubbles: true }));
}

export const isOffline = () => [...troubles.values()].includes(document.body.dataset.offline);

/** Call `refresh` after each change: never twice at once, and once more if something changed meanwhile. */
export function follow(refresh) {
  let running = false;
  let again = false;
  refreshers.push(async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await refresh().then(() => report(refresh), (error) => report(refresh, error));
    }
    running = false;
  });
}

export const refreshAll = () => refreshers.forEach((refresh) => refresh());

export function listen() {
  for (const part of all("[data-part]")) {
    let last;
    follow(async () => {
      const html = await ask(part.dataset.part || location.href);
      if (html === last) return;
      last = html;
      const next = part.dataset.part ? parse(html) : one("#sheet", parse(html));
      if (!next) return location.reload(); // an error has passed, and the page is of another kind
      morph(part, next);
      part.dispatchEvent(new Event("drawn", { bubbles: true }));
    });
  }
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
