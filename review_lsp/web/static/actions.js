// Doing one of the server's actions: its questions, its answer, and what follows on the page.

import { one, parse } from "./dom.js";
import { askOrSay, link, refreshAll, toast } from "./server.js";

const followers = [];

export const given = (element) => JSON.parse(element.dataset.with ?? "{}");
export const afterAction = (follower) => followers.push(follower);
export const press = (button, how) => perform(button.dataset.do, given(button), how);

/** Gives the server's result, or `false` if it refused or the person declined.
 * `how` may have a function `saved`, and the `position` from which a verdict by key moves on. */
export async function perform(verb, body, how = {}) {
  const result = await act(verb, body);
  if (result?.message) toast(result);
  if (result) {
    how.saved?.();
    for (const follower of followers) await follower(verb, body, result, how);
  }
  refreshAll();
  return result ?? false;
}

async function act(verb, body, answers = {}) {
  const result = JSON.parse(await askOrSay(link(`/do/${verb}`), { ...body, answers }));
  if (!result?.question) return result;
  const answer = await askPerson(result.question);
  return answer && act(verb, body, { ...answers, ...answer });
}

function askPerson(html) {
  const dialog = one("#question");
  dialog.replaceChildren(parse(html));
  dialog.returnValue = "";
  dialog.showModal();
  const answer = () => (dialog.returnValue ? { [one("form", dialog).dataset.question]: Number(dialog.returnValue) } : null);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(answer()), { once: true }));
}
