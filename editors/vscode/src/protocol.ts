// The server's messages, as docs/protocol.md gives them. Only the fields that the extension reads are listed.

import type { Range } from "vscode-languageclient";

export type Kind = "hunk" | "comment" | "finding";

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

export interface Result {
  message: string;
  notes: string[];
  id?: string | null;
  text?: string | null;
  format?: string | null;
  uri?: string | null;
}

export interface Status {
  uri: string;
  root: string;
  branch: string;
  scope: string;
  paths: string[];
  hunks: number;
  queued: number;
  addressed: number;
  outdated: number;
  rejections: number;
  new_findings: number;
  warnings: string[];
  mode: boolean;
  on_disk: boolean;
  running: string[];
  summary: string;
  error: string | null;
}

export interface Entry {
  uri: string;
  path: string;
  old_path: string | null;
  status: string;
  line: number | null;
  hunks: number;
  accepted: number;
  added: number;
  removed: number;
  comments: number;
  findings: number;
}

export interface Hunk {
  id: string;
  kind: string;
  old_start: number;
  old_lines: number;
  new_start: number;
  new_lines: number;
  line: number;
  end_line: number;
}

export interface Comment {
  id: string;
  uri: string | null;
  path: string | null;
  line: number | null;
  end_line: number | null;
  shown_line: number | null;
  shown_end_line: number | null;
  side: "old" | "new";
  author: string;
  text: string;
  anchor: "exact" | "edited" | "ambiguous" | "outdated";
  status: "queued" | "sent" | "addressed" | "resolved";
  exists: boolean;
  code_changed: boolean | null;
  label: string;
  replies: { author: string; text: string; created: number }[];
  excerpt: string[];
  candidates: { path: string; line: number; end_line: number }[];
  created: number;
}

export interface Finding {
  id: string;
  uri: string;
  path: string;
  source: string;
  rule: string;
  severity: "critical" | "high" | "medium" | "low" | "info";
  shown_line: number;
  shown_end_line: number;
  title: string;
  detail: string;
  fix: string | null;
  command: string[];
}

export interface FileState {
  uri: string;
  version: number | null;
  status: string | null;
  hunks: Hunk[];
  comments: Comment[];
  findings: Finding[];
}

export interface Rejection {
  uri: string;
  path: string;
  line: number;
  reason: string | null;
}

export interface Batch {
  id: string;
  created: number;
  state: string;
  label: string;
  agent: string;
  note: string;
  problem: string;
  files: number;
  comments: { id: string; path: string | null; outcome: string | null; detail: string }[];
}

export interface Output {
  root: string;
  job: string;
  kind: "text" | "thought" | "start" | "tool" | "notice" | "end";
  text: string;
}

/** The result of each `review-lsp/…` request. */
export interface Requests {
  status: Status | null;
  files: { files: Entry[] };
  file: FileState | null;
  text: { text: string; exists: boolean };
  next: { uri: string; line: number; id: string; exists: boolean; index: number; count: number } | null;
  comments: { comments: Comment[] };
  findings: { findings: Finding[] };
  queue: { comments: Comment[]; rejections: Rejection[]; unsaved: string[]; prompt: string };
  evidence: { uri: string; before: string; after: string; line: number } | null;
  batches: { batches: Batch[] };
  log: { entries: { time: number; verb: string; summary: string; state: string }[] };
  agents: { agents: { name: string; default: boolean }[] };
  scopes: { scopes: { scope: string; description: string; current: boolean }[] };
  worktrees: { worktrees: { uri: string; root: string; branch: string; current: boolean; queued: number }[] };
}

/** The parameters of each `review-lsp/…` notification. */
export interface Notifications {
  statusChanged: Status;
  fileChanged: FileState;
  save: { uri: string };
  output: Output;
}
