import type { Range } from "vscode-languageclient";

/** What a command is about. */
export interface Subject {
  uri?: string;
  id?: string;
  range?: Range;
  side?: string;
  hunk?: string;
  seen?: string;
  [other: string]: unknown;
}
