// What package.json contributes, in the person's language.

import { extensions } from "vscode";

type Translated = string | { value: string };

interface Contributions {
  commands: { command: string; title: Translated }[];
  views: { reviewLsp: { id: string; name: Translated }[] };
  menus: Record<string, { command: string }[]>;
}

function contributions(): Contributions {
  return (extensions.getExtension("review-lsp.review-lsp")?.packageJSON as { contributes: Contributions }).contributes;
}

export function titleOf(id: string): string | undefined {
  const { commands, views } = contributions();
  const view = views.reviewLsp.find((one) => `${one.id}.focus` === id);
  const title = view?.name ?? commands.find(({ command }) => command === id)?.title;
  return typeof title === "object" ? title.value : title;
}

export function isInMenu(menu: string, id: string): boolean {
  return !!contributions().menus[menu]?.some(({ command }) => command === id);
}
