// The multi-file view: what changed since a chosen moment, or all of a group, as one diff in which each line knows its place.

import { CodeLens, l10n, Location, Range, Uri, window, workspace, type Position, type TextDocument } from "vscode";
import { detailsOf, fileOf, version, versionOf } from "./documents";
import { chapterLines, groupLines, remarks, SIGNS, type PatchLine } from "./layout";
import { describe } from "./messages";
import { lines } from "./places";
import type { Comment, Row } from "./protocol";
import type { Server } from "./server";
import { firstLine } from "./untrusted";

const GROUP = "group:";
const SCROLL_DELAY = 150; // ms; what scrolls past faster was not read

export interface Patch {
  lines: PatchLine[];
  text: string;
  canReject: boolean;
  /** The `shows` of its lines that have been on screen. */
  seen: Set<string[]>;
  /** Lines that have been on screen, of which the server has not been told yet. */
  unreported: PatchLine[];
}

type Content = Pick<Patch, "lines" | "canReject">;

/** `since` is as the server names it, or `group:ID`. */
export function patchUri(root: string, since: string, reveal = false): Uri {
  const file = Uri.joinPath(Uri.parse(root), `${since.replace(":", " ")}.diff`);
  return reveal ? version(file, "patch", since, "reveal") : version(file, "patch", since);
}

export class Patches {
  private readonly patches = new Map<string, Patch>();
  private lastReport: Promise<void> = Promise.resolve();
  private scrollTimer?: NodeJS.Timeout;

  constructor(private readonly server: Server) {
    const isPatch = ({ uri }: TextDocument) => versionOf(uri) === "patch";
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => isPatch(textEditor.document) && this.onScroll());
    window.onDidChangeVisibleTextEditors(() => this.reportSeen());
    workspace.onDidChangeTextDocument(({ document }) => isPatch(document) && this.reportSeen());
  }

  /** Undefined while the document shows an earlier one, whose lines mean something else. */
  in(document: TextDocument): Patch | undefined {
    const patch = versionOf(document.uri) === "patch" ? this.patches.get(document.uri.toString()) : undefined;
    return patch?.text === document.getText() ? patch : undefined;
  }

  async read(document: Uri): Promise<string> {
    const patch = await this.fetch(document);
    this.patches.set(document.toString(), patch);
    void this.reportSeen(); // if the text is the same, no event follows
    return patch.text;
  }

  async fetch(document: Uri): Promise<Patch> {
    const [since = "", reveal] = detailsOf(document);
    const root = fileOf(document) ?? document;
    const content = await (since.startsWith(GROUP)
      ? this.ofGroup(root, since.slice(GROUP.length), !!reveal)
      : this.ofChanges(root, since, !!reveal));
    const text = content.lines.map(({ text }) => text.replace(/[\r\n]/g, "␍")).join("\n");
    return { ...content, text, seen: new Set(), unreported: [] };
  }

  /** Tells the server of the hunks and groups that are on screen. It ends once the server knows. */
  reportSeen(): Promise<void> {
    for (const { document, visibleRanges } of window.visibleTextEditors) {
      const patch = this.in(document);
      if (!patch) continue;
      for (const line of visibleRanges.flatMap(({ start, end }) => patch.lines.slice(start.line, end.line + 1))) {
        if (!line.shows || patch.seen.has(line.shows)) continue;
        patch.seen.add(line.shows);
        patch.unreported.push(line);
      }
      this.lastReport = this.lastReport.then(() => this.report(document.uri, patch));
    }
    return this.lastReport;
  }

  private async report(document: Uri, patch: Patch): Promise<void> {
    const fresh = patch.unreported.splice(0);
    if (!fresh.length) return;
    // The earlier ones too: a hunk of the review may hold several sections, and is seen once all of them are.
    const files = new Set(fresh.map(({ file }) => file));
    const earlier = patch.lines.filter(({ file, shows }) => file && files.has(file) && shows && patch.seen.has(shows));
    const ids = [...new Set([...earlier, ...fresh].flatMap(({ shows }) => shows ?? []))];
    const [since = "", uri] = [detailsOf(document)[0], fileOf(document)?.toString()];
    const seen = { uri, since: since.startsWith(GROUP) ? "baseline" : since, ids };
    await this.server.request("sawSections", seen).catch(() => undefined); // they then stay unseen
  }

  private onScroll(): void {
    this.scrollTimer ??= setTimeout(() => {
      this.scrollTimer = undefined;
      void this.reportSeen();
    }, SCROLL_DELAY);
  }

  provideDefinition(document: TextDocument, position: Position): Location | undefined {
    const { uri, line } = this.in(document)?.lines[position.line] ?? {};
    return uri ? new Location(Uri.parse(uri), lines(line ?? 1)) : undefined;
  }

  async lenses(document: TextDocument): Promise<CodeLens[]> {
    const { comments } = await this.server.request("comments", { uri: fileOf(document.uri)?.toString() });
    const patch = this.in(document);
    if (!patch) return [];
    const lens = (line: number, title: string, name: string) =>
      new CodeLens(lines(line + 1), { title, command: "reviewLsp.atLine", arguments: [{ line, name }] });
    const found = [lens(0, l10n.t("Show Changes Since…"), "since"), lens(0, l10n.t("Reveal Secrets"), "reveal")];
    for (const [line, { section, group, isHeading }] of patch.lines.entries()) {
      if (!isHeading) continue;
      const isDecidable = section?.decidable ?? true;
      if (isDecidable) found.push(lens(line, group ? l10n.t("Accept Group") : l10n.t("Accept"), "accept"));
      if (isDecidable && patch.canReject)
        found.push(lens(line, group ? l10n.t("Reject Group") : l10n.t("Reject"), "reject"));
      found.push(lens(line, l10n.t("Comment"), "comment"));
      if (!group) found.push(lens(line, l10n.t("Open"), "openDiff"));
      else if (group.shown.length < group.places)
        found.push(lens(line, l10n.t("All {0} places", group.places), "showGroup"));
    }
    return [...found, ...comments.flatMap((comment) => commentLens(patch, comment) ?? [])];
  }

  private async ofChanges(root: Uri, since: string, reveal: boolean): Promise<Content> {
    const uri = root.toString();
    const { title, chapters, can_reject } = await this.server.request("changes", { uri, since, reveal });
    const isFix = since.startsWith("comment:");
    const comments = isFix ? (await this.server.request("comments", { uri, resolved: true })).comments : [];
    const comment = comments.find(({ id }) => since === `comment:${id}`);
    const thread = comment ? [comment.text, ...comment.replies.map(({ text }) => `↳ ${text}`)] : [];
    // After the changes: older groups could fold a line that has changed since.
    const groups = isFix || reveal || since === "tour" ? [] : (await this.server.request("groups", { uri })).groups;
    return { lines: [...remarks(title, ...thread), ...chapterLines(root, chapters, groups)], canReject: can_reject };
  }

  private async ofGroup(root: Uri, id: string, reveal: boolean): Promise<Content> {
    try {
      const group = await this.server.request("group", { uri: root.toString(), id, reveal });
      const file = await this.server.request("file", { uri: Uri.joinPath(root, group.paths[0] ?? "").toString() });
      const title = remarks(l10n.t("All places of a group"));
      return { lines: [...title, { text: "" }, ...groupLines(root, group)], canReject: !!file?.can_reject };
    } catch (error) {
      return { lines: remarks(describe(error)), canReject: false }; // a group is gone once it is decided
    }
  }
}

/** The view has no threads, since it holds still while they move. */
function commentLens(patch: Patch, { id, uri, side, line, text }: Comment): CodeLens | undefined {
  const file = uri && Uri.parse(uri).toString();
  const onRow = patch.lines.findIndex(
    ({ uri, row }) => uri === file && row?.side === side && (row.old_line ?? row.line) === line,
  );
  const isPlace = (one: PatchLine) => side === "new" && one.group && !one.row && one.uri === file && one.line === line;
  const index = onRow < 0 ? patch.lines.findIndex(isPlace) : onRow;
  const command = { title: `$(comment) ${firstLine(text)}`, command: "reviewLsp.showComment", arguments: [{ id }] };
  return index < 0 ? undefined : new CodeLens(lines(index + 1), command);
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
