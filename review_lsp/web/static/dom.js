// Finding elements, and updating them in place.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Call `handle(element, event)` for events on whatever matches, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

/** The server escapes all text; a template's content runs no script. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Give `old` the children of `next`, touching only what differs, so that focus, scrolling and drafts survive. */
export function morph(old, next) {
  const wanted = new Set([...next.children].map((child) => child.id));
  const named = new Map();
  for (const child of [...old.children]) {
    if (!child.id || isKept(child)) continue;
    if (wanted.has(child.id)) named.set(child.id, child);
    else child.remove();
  }
  let at = old.firstChild;
  for (const child of [...next.childNodes]) {
    while (at && (isKept(at) || (isBlank(at) && !isBlank(child)))) at = pass(at);
    const twin = child.id ? named.get(child.id) : at && !at.id && at.nodeName === child.nodeName && at;
    if (twin && twin === at) at = at.nextSibling;
    else old.insertBefore(twin || child, at);
    if (twin && !twin.isEqualNode(child)) update(twin, child);
  }
  while (at) at = pass(at);
}

const isKept = (node) => node.hasAttribute?.("data-keep");
const isBlank = (node) => node.nodeType === Node.TEXT_NODE && !node.data.trim();

function pass(node) {
  const following = node.nextSibling;
  if (!isKept(node)) node.remove();
  return following;
}

function update(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.data = next.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue; // the person opens and closes <details>
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morph(old, next);
}

const forgotten = new Set();

/** The next page begins without these values. */
export const forget = (...names) => names.forEach((name) => forgotten.add(name));

/** A value that lasts as long as this tab, through its pages. */
export function remembered(name, initial) {
  const value = JSON.parse(sessionStorage.getItem(name)) ?? initial;
  const save = () => sessionStorage.setItem(name, JSON.stringify(forgotten.has(name) ? null : value));
  addEventListener("pagehide", save);
  addEventListener("visibilitychange", () => document.hidden && save()); // a hidden tab may be dropped unannounced
  return value;
}
