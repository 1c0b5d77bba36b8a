// The multi-file view: what changed since a chosen moment, as one diff in which each line knows its place.

import { CodeLens, l10n, Location, Range, Uri, type Position, type TextDocument } from "vscode";
import { detailsOf, fileOf, version, versionOf } from "./documents";
import { lines } from "./places";
import type { ChangesView, Row, SectionView } from "./protocol";
import type { Server } from "./server";

const SIGNS = { added: "+", removed: "-", kept: " " };

export interface PatchLine {
  text: string;
  /** Today's file. */
  uri?: string;
  section?: SectionView;
  /** A section's heading has none. */
  row?: Row;
}

export interface Patch {
  view: ChangesView;
  lines: PatchLine[];
  text: string;
}

export function patchUri(root: string, since: string, reveal = false): Uri {
  const file = Uri.joinPath(Uri.parse(root), `${since.replace(":", " ")}.diff`);
  return reveal ? version(file, "patch", since, "reveal") : version(file, "patch", since);
}

export class Patches {
  private readonly patches = new Map<string, Patch>();

  constructor(private readonly server: Server) {}

  /** Undefined while the document shows an earlier one, whose lines mean something else. */
  in(document: TextDocument): Patch | undefined {
    const patch = versionOf(document.uri) === "patch" ? this.patches.get(document.uri.toString()) : undefined;
    return patch?.text === document.getText() ? patch : undefined;
  }

  async read(document: Uri, seen: boolean): Promise<string> {
    const patch = await this.fetch(document, seen);
    this.patches.set(document.toString(), patch);
    return patch.text;
  }

  async fetch(document: Uri, seen: boolean): Promise<Patch> {
    const [since = "", reveal] = detailsOf(document);
    const uri = fileOf(document)?.toString() ?? "";
    const view = await this.server.request("changes", { uri, since, seen, reveal: !!reveal });
    const comments = since.startsWith("comment:") ? (await this.server.request("comments", { uri })).comments : [];
    const comment = comments.find(({ id }) => since === `comment:${id}`);
    const thread = comment ? [comment.text, ...comment.replies.map(({ text }) => `↳ ${text}`)] : [];
    const all = [...remarks(view.title, ...thread), ...bodyOf(view, Uri.parse(uri))];
    return { view, lines: all, text: all.map(({ text }) => text.replace(/[\r\n]/g, "␍")).join("\n") };
  }

  provideDefinition(document: TextDocument, { line }: Position): Location | undefined {
    const { uri, row, section } = this.in(document)?.lines[line] ?? {};
    return uri ? new Location(Uri.parse(uri), lines(row?.line ?? section?.line ?? 1)) : undefined;
  }

  lenses(document: TextDocument): CodeLens[] {
    const patch = this.in(document);
    if (!patch) return [];
    const lens = (line: number, title: string, name: string) =>
      new CodeLens(lines(line + 1), { title, command: "reviewLsp.atLine", arguments: [{ line, name }] });
    const found = [lens(0, l10n.t("Show Changes Since…"), "since"), lens(0, l10n.t("Reveal Secrets"), "reveal")];
    for (const [line, { section, row }] of patch.lines.entries()) {
      if (!section || row) continue;
      if (section.decidable) found.push(lens(line, l10n.t("Accept"), "accept"));
      if (section.decidable && patch.view.can_reject) found.push(lens(line, l10n.t("Reject"), "reject"));
      found.push(lens(line, l10n.t("Comment"), "comment"), lens(line, l10n.t("Open"), "openDiff"));
    }
    return found;
  }
}

export function changedWords(patch: Patch, kind: Row["kind"]): Range[] {
  return patch.lines.flatMap(({ row }, line) => {
    if (row?.kind !== kind) return [];
    const column = (characters: number) => SIGNS[kind].length + columnOf(row.text, characters);
    return row.changed.map(([start, end]) => new Range(line, column(start), line, column(end)));
  });
}

/** The server counts characters, and VS Code counts UTF-16 units. */
export function columnOf(text: string, characters: number): number {
  return Array.from(text).slice(0, characters).join("").length;
}

function remarks(...texts: string[]): PatchLine[] {
  return texts.flatMap((text) => (text ? text.split(/\r?\n/) : [])).map((text) => ({ text: `# ${text}` }));
}

function bodyOf({ chapters }: ChangesView, root: Uri): PatchLine[] {
  const body: PatchLine[] = [];
  for (const { title, note, files } of chapters) {
    if (title || note) body.push({ text: "" }, ...remarks(title, note));
    for (const { path, old_path, sections } of files) {
      const uri = Uri.joinPath(root, path).toString();
      body.push({ text: "" }, { text: `--- ${old_path ?? path}`, uri }, { text: `+++ ${path}`, uri });
      for (const section of sections) {
        body.push({ text: `@@ ${section.line} · ${section.label} @@ ${section.header}`, uri, section });
        for (const row of section.rows) body.push({ text: SIGNS[row.kind] + row.text, uri, section, row });
      }
    }
  }
  return body.length ? body : remarks(l10n.t("No changes"));
}
