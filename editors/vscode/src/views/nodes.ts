// What a list holds, so that only what has changed is drawn again.
// VS Code forgets all rows under one that it redraws, and until it has them again their buttons do nothing.

import { describe } from "../messages";
import type { Subject } from "../subject";
import { problemRow, type Row } from "./rows";

/** Stays the same object for as long as its row keeps its key. */
export class Node {
  children?: Node[];
  folded: boolean;
  /** That of the row on screen, which is what its buttons act on. */
  subject?: Subject;

  constructor(public row: Row) {
    this.folded = !!row.folded;
  }

  draw(): Row {
    this.subject = this.row.subject;
    return this.row;
  }

  async unfold(): Promise<void> {
    this.folded = false;
    if (!this.children) await this.update();
  }

  /** Fetches all that is unfolded under it, and gives the nodes to redraw. */
  async update(): Promise<Node[]> {
    const before = this.children;
    if (this.folded || !this.row.children) {
      this.children = undefined;
      return before ? [this] : [];
    }
    const known = new Map(before?.map((child) => [child.row.key, child]));
    const updates = await Promise.all(
      (await childrenOf(this.row)).map(async (row) => {
        const child = known.get(row.key) ?? new Node(row);
        return { child, stale: await child.become(row) };
      }),
    );
    this.children = updates.map(({ child }) => child);
    const hasSameRows =
      before?.length === updates.length && updates.every(({ child }, index) => child === before[index]);
    return hasSameRows ? updates.flatMap(({ stale }) => stale) : [this];
  }

  private async become(row: Row): Promise<Node[]> {
    const looksTheSame = lookOf(row) === lookOf(this.row);
    this.row = row;
    const stale = await this.update();
    return looksTheSame ? stale : [this];
  }
}

function lookOf({ tooltip, children, file, ...rest }: Row): string {
  return JSON.stringify([rest, typeof tooltip === "object" ? [tooltip.value] : tooltip, !!children, file?.toString()]);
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
