// Whatever chooses a program or reaches the server is a machine setting in package.json:
// a workspace's own settings are part of the repository under review.

import { workspace } from "vscode";

interface Settings {
  server: string;
  agent: string;
  model: string;
  effort: string;
  overrides: Record<string, unknown>;
  reviewMode: boolean;
  openIn: "diff" | "editor";
  moveOn: boolean;
}

export const SECTION = "reviewLsp";

export function setting<K extends keyof Settings>(name: K): Settings[K] {
  return workspace.getConfiguration(SECTION).get(name) as Settings[K];
}

/** In the keys of config.toml. */
export function serverSettings(): Record<string, unknown> {
  const agent = setting("agent");
  return { ...setting("overrides"), ...(agent && { agent }), ...(!setting("reviewMode") && { review_mode: false }) };
}
