// A view in the side bar: one worktree's rows, or with several worktrees a branch for each.

import { EventEmitter, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, window } from "vscode";
import type { TreeDataProvider, TreeView } from "vscode";
import { describe } from "../messages";
import type { Status } from "../protocol";
import { nameOf } from "../reviews";
import type { Session } from "../session";
import { withoutIcons } from "../untrusted";
import type { Row } from "./rows";

export function problemRow(text: string, icon: "error" | "warning"): Row {
  return { key: text, label: withoutIcons(text), tooltip: text, icon, colour: `list.${icon}Foreground` };
}

/** `rowsOf` is called only while the view is on screen: the server notes what it has listed. */
export function createTree(session: Session, name: string, rowsOf: (review: Status) => Promise<Row[]>): TreeView<Row> {
  const worktreeRow = (review: Status): Row => ({
    key: review.root,
    label: nameOf(review),
    description: `${review.branch} · ${review.scope}`,
    tooltip: review.root,
    icon: "repo",
    context: `worktree ${name}`,
    subject: { uri: review.uri },
    children: () => (review.error ? [problemRow(review.error, "error")] : rowsOf(review)),
  });

  return createList(session, name, () => {
    const [only, another] = session.reviews.all;
    return only && !another
      ? worktreeRow(only)
      : { key: "", label: "", children: () => session.reviews.all.map(worktreeRow) };
  });
}

/** Shows the children of the row that `top` gives. */
export function createList(session: Session, name: string, top: () => Row): TreeView<Row> {
  const { reviews } = session;
  const changed = new EventEmitter<undefined>();
  let drawn: Status[] = [];
  let next: Row[] | undefined;
  let [asked, answered] = [0, 0];
  const provider: TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: toItem,
    getChildren: (row) => (row ? childrenOf(row) : (next ?? childrenOf(top()))),
  };
  const view = window.createTreeView(`reviewLsp.${name}`, { treeDataProvider: provider });
  reviews.onDidChange(async () => {
    const { all } = reviews;
    if (all.length === drawn.length && all.every((review, index) => review === drawn[index])) return;
    drawn = all;
    // The rows are fetched first: from the event until it has them, VS Code does not know which row was clicked.
    const turn = ++asked;
    const rows = view.visible ? await childrenOf(await fetched(top())) : undefined;
    if (turn < answered) return;
    [answered, next] = [turn, rows];
    changed.fire(undefined);
  });
  return view;
}

/** The row, with all that starts unfolded under it already fetched. A failure is kept for `childrenOf` to show. */
async function fetched(row: Row): Promise<Row> {
  const { children, folded } = row;
  if (!children || folded) return row;
  const rows = (async () => Promise.all((await children()).map(fetched)))();
  await Promise.allSettled([rows]);
  return { ...row, children: () => rows };
}

async function childrenOf(parent: Row): Promise<Row[]> {
  try {
    return ((await parent.children?.()) ?? []).map((child) => ({
      ...child,
      key: `${parent.key}/${child.key}`,
      subject: { ...child.subject, uri: child.subject?.uri ?? parent.subject?.uri },
    }));
  } catch (error) {
    return [problemRow(describe(error), "error")]; // an empty list would say that all is well
  }
}

function toItem(row: Row): TreeItem {
  const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
  const item = new TreeItem(row.label, !row.children ? None : row.folded ? Collapsed : Expanded);
  item.id = row.key;
  item.description = row.description;
  item.tooltip = row.tooltip;
  item.contextValue = row.context;
  item.resourceUri = row.file;
  if (row.icon) item.iconPath = new ThemeIcon(row.icon, row.colour ? new ThemeColor(row.colour) : undefined);
  if (row.command) {
    item.command = {
      title: row.label,
      command: `reviewLsp.${row.command}`,
      arguments: [{ ...row.subject, line: row.line }],
    };
  }
  return item;
}
