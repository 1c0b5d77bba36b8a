// What the person has seen of each file. Verdicts on a whole file or review name these sights, and cover no more.

import { remembered } from "./dom.js";

const files = remembered("seen", {}); // by encoded path: {sight, hunks}
const nameOf = (path) => `/${path}`;

export const sights = () => Object.values(files).map((file) => file.sight);
export const sightOf = (path) => files[nameOf(path)]?.sight ?? "";

/** Note a drawn file. Unless the person `asked` for it, hunks that are new to them stay unseen, and are returned. */
export function see({ path, sight, hunks }, asked) {
  if (!sight) return [];
  const known = new Set(files[nameOf(path)]?.hunks);
  const ids = hunks.split(" ").filter(Boolean);
  const fresh = asked ? [] : ids.filter((id) => !known.has(id));
  if (!fresh.length) files[nameOf(path)] = { sight, hunks: [...new Set([...known, ...ids])] };
  return fresh;
}
