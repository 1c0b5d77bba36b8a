// Comments as native threads, kept in step with the server.

import * as vscode from "vscode";
import { CommentMode, CommentThreadCollapsibleState, l10n, Range, Uri } from "vscode";
import { detailsOf, fileOf, version, versionOf, wholeReview } from "./documents";
import { isFresh } from "./files";
import { isInRepository, lines, newSide } from "./places";
import type { Comment, Reply, Status } from "./protocol";
import type { Subject } from "./subject";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { markdown } from "./untrusted";
import { contextOf } from "./views/rows";

/** One message of a thread. VS Code hands it to the commands on its buttons. */
export interface Message extends vscode.Comment {
  subject: Subject;
}

interface Shown {
  thread: vscode.CommentThread;
  comment: Comment;
  root: string;
  range: Range;
  /** Set while the thread waits to go back to `range`. */
  adrift?: NodeJS.Timeout;
  drawn?: string;
}

const BETWEEN_UPDATES = 300; // ms: VS Code merges a thread's updates that come closer together

export class Threads {
  readonly controller = vscode.comments.createCommentController("reviewLsp", l10n.t("Review"));
  private readonly shown = new Map<string, Shown>();
  private readonly editing = new Set<string>();
  private readonly asked = new Map<string, symbol>();

  constructor(
    private readonly server: Server,
    reviews: Reviews,
  ) {
    this.controller.options = { prompt: l10n.t("Reply…"), placeHolder: l10n.t("What should the agent do here?") };
    // Set once, and not waiting for the server: VS Code loses threads that are made while it asks for ranges.
    this.controller.commentingRangeProvider = { provideCommentingRanges: commentingRanges };
    // A review that cannot be read says so in its status, and its threads stay as they were.
    server.on("statusChanged")((status) => void (status.error ?? this.refresh(status)));
    reviews.onDidForget((uri) => this.drop(({ root }) => root === uri));
    server.on("fileChanged")((state) => {
      const review = reviews.containing(Uri.parse(state.uri));
      if (review?.on_disk && isFresh(state)) for (const comment of state.comments) this.draw(comment, review);
    });
    vscode.workspace.onDidChangeTextDocument((event) => this.bringBack(event));
  }

  get(id: string | undefined): Shown | undefined {
    return this.shown.get(id ?? "");
  }

  subjectOf(thread: unknown): Subject | undefined {
    const shown = [...this.shown.values()].find((one) => one.thread === thread);
    return shown && { uri: shown.comment.uri ?? shown.root, id: shown.comment.id };
  }

  /** Those on a line or, in the view of a fix, the one that it is for. */
  at(document: Uri, line: number): Comment[] {
    const evidenced = this.get(detailsOf(document)[0]?.replace("comment:", ""));
    if (evidenced) return [evidenced.comment];
    return this.on(document)
      .filter(({ range }) => range.start.line <= line && line <= range.end.line)
      .map(({ comment }) => comment);
  }

  endsOn(document: Uri, line: number): boolean {
    return this.on(document).some(({ range }) => range.end.line === line);
  }

  expand(id: string | undefined): void {
    const thread = this.get(id)?.thread;
    if (thread) thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
  }

  /** With `created`, it is that reply. */
  setEditing({ id, created }: Subject, on: boolean): void {
    const shown = this.get(id);
    if (!shown) return;
    if (on) this.editing.add(shown.comment.id);
    else this.editing.delete(shown.comment.id);
    shown.thread.comments = messages(shown.comment, shown.root, shown.thread.uri, on ? { created } : undefined);
    this.expand(id);
  }

  async refresh(review: Status): Promise<void> {
    const { uri } = review;
    const turn = Symbol();
    this.asked.set(uri, turn);
    const { comments } = await this.server.request("comments", { uri });
    if (this.asked.get(uri) !== turn) return;
    const open = new Set(comments.map(({ id }) => id));
    this.drop(({ root, comment }) => root === uri && !open.has(comment.id));
    for (const comment of comments) this.draw(comment, review);
  }

  /**
   * An edit of many lines, such as a reload, pushes the threads in them to its end. VS Code moves a thread only when its
   * range changes, so each is first given the line that it was pushed to.
   */
  private bringBack({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const shown of this.on(document.uri)) {
      const edit = contentChanges.find(({ range }) => !range.isSingleLine && range.intersection(shown.range));
      if (!edit) continue;
      shown.thread.range = lines(edit.range.start.line + edit.text.split("\n").length);
      clearTimeout(shown.adrift);
      shown.adrift = setTimeout(() => {
        shown.adrift = undefined;
        shown.thread.range = shown.range;
      }, BETWEEN_UPDATES);
    }
  }

  private drop(isGone: (shown: Shown) => boolean): void {
    for (const [id, shown] of this.shown) {
      if (!isGone(shown)) continue;
      clearTimeout(shown.adrift);
      shown.thread.dispose();
      this.shown.delete(id);
      this.editing.delete(id);
    }
  }

  private on(document: Uri): Shown[] {
    return [...this.shown.values()].filter(({ thread }) => thread.uri.toString() === document.toString());
  }

  private draw(comment: Comment, review: Status): void {
    const [uri, range] = homeOf(comment, review);
    let shown = this.shown.get(comment.id);
    if (shown?.thread.uri.toString() !== uri.toString()) {
      clearTimeout(shown?.adrift);
      shown?.thread.dispose();
      // A thread that begins empty keeps its reply box open.
      const thread = this.controller.createCommentThread(uri, range, messages(comment, review.uri, uri));
      thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
      shown = { thread, comment, root: review.uri, range };
      this.shown.set(comment.id, shown);
    }
    const { thread } = shown;
    shown.comment = comment;
    shown.range = range;
    if (!shown.adrift) thread.range = range;
    const drawn = JSON.stringify([comment.text, comment.replies, comment.label, contextOf(comment)]);
    // Drawing a message again would throw away an edit of it that is under way.
    if (drawn === shown.drawn || (shown.drawn && this.editing.has(comment.id))) return;
    shown.drawn = drawn;
    thread.label = comment.uri && !comment.line ? l10n.t("{0}, on the whole file", comment.label) : comment.label;
    thread.contextValue = contextOf(comment);
    thread.state = vscode.CommentThreadState.Unresolved;
    thread.comments = messages(comment, review.uri, uri);
  }
}

function commentingRanges({ uri, lineCount }: vscode.TextDocument): Range[] {
  const [name, file] = [versionOf(uri), fileOf(uri)];
  const isDraft = uri.path.includes("/.git/");
  const allowed = name !== "patch" && !isDraft && file && isInRepository(file);
  return allowed ? [new Range(0, 0, lineCount - 1, 0)] : [];
}

/** Not in the baseline while the file exists: a diff editor in one column hides the threads of its left side. */
function homeOf(comment: Comment, review: Status): [Uri, Range] {
  if (!comment.uri) return [wholeReview(Uri.parse(review.uri)), lines(1)];
  const file = Uri.parse(comment.uri);
  const [uri, first, last] =
    !comment.exists && (review.on_disk || comment.side === "old")
      ? [version(file, "baseline"), comment.line, comment.end_line]
      : [newSide(file, review), comment.shown_line, comment.shown_end_line];
  return [uri, lines(first ?? 1, last ?? first ?? 1)];
}

function messages(comment: Comment, root: string, home: Uri, editing?: Subject): Message[] {
  const message = ({ author, text, created, foreign }: Comment | Reply, isReply: boolean): Message => {
    const subject = { uri: comment.uri ?? root, id: comment.id, created: isReply ? created : undefined };
    const isEdited = editing && editing.created === subject.created;
    return {
      subject,
      author: { name: author === "you" && !foreign ? l10n.t("You") : author },
      // Markdown can hide words, which the agent would still read once the thread is queued.
      body: isEdited || foreign ? text : markdown(text),
      mode: isEdited ? CommentMode.Editing : CommentMode.Preview,
      timestamp: new Date(created * 1000),
      contextValue: foreign || (isReply && author !== "you") ? undefined : "editable",
    };
  };
  const first = message(comment, false);
  if (typeof first.body !== "string" && comment.excerpt.length && !isBesideItsCode(comment, home)) {
    // Indented, the code cannot end its own block.
    const excerpt = comment.excerpt.map((line) => `    ${line.replaceAll("\r", " ")}`).join("\n");
    first.body = new vscode.MarkdownString(`${excerpt}\n\n<!-- -->\n\n${first.body.value}`);
  }
  return [first, ...comment.replies.map((reply) => message(reply, true))];
}

function isBesideItsCode({ anchor, side }: Comment, home: Uri): boolean {
  return (anchor === "exact" || anchor === "edited") && (side === "old") === (versionOf(home) === "baseline");
}
