// A view in the side bar: one worktree's rows, or with several worktrees a branch for each.

import { EventEmitter, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, window } from "vscode";
import type { TreeDataProvider, TreeView } from "vscode";
import type { Status } from "../protocol";
import { nameOf } from "../reviews";
import type { Session } from "../session";
import { Node } from "./nodes";
import { problemRow, type Row } from "./rows";

/** `rowsOf` is called only while the view is on screen: the server notes what it has listed. */
export function createTree(session: Session, name: string, rowsOf: (review: Status) => Promise<Row[]>): TreeView<Node> {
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
export function createList(session: Session, name: string, top: () => Row): TreeView<Node> {
  const { reviews } = session;
  const root = new Node(top());
  const changed = new EventEmitter<Node[] | undefined>();
  let drawn: Status[] = [];
  let lastFetch: Promise<unknown> = Promise.resolve();
  const inTurn = (fetch: () => Promise<void>) => (lastFetch = lastFetch.then(fetch, fetch));

  const provider: TreeDataProvider<Node> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: (node) => toItem(node.draw()),
    async getChildren(node = root) {
      if (!node.children) await inTurn(() => node.unfold());
      return node.children;
    },
  };
  const view = window.createTreeView(`reviewLsp.${name}`, { treeDataProvider: provider });
  view.onDidExpandElement(({ element }) => (element.folded = false));
  view.onDidCollapseElement(({ element }) => (element.folded = true));

  async function refresh(): Promise<void> {
    const { all } = reviews;
    if (all.length === drawn.length && all.every((review, index) => review === drawn[index])) return;
    drawn = all;
    root.row = top();
    root.folded = !view.visible;
    const stale = await root.update();
    if (stale.length) changed.fire(stale.includes(root) ? undefined : stale);
  }
  reviews.onDidChange(() => inTurn(refresh));
  return view;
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
