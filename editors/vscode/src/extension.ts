import { languages, Uri, workspace, type ExtensionContext } from "vscode";
import { registerCommands } from "./commands";
import { keepCursors } from "./cursor";
import { SCHEME } from "./documents";
import { provideLenses } from "./lenses";
import { drawMarks } from "./marks";
import { isInRepository } from "./places";
import { Session } from "./session";
import { SECTION } from "./settings";
import { showStatus } from "./status";
import { attestTyping } from "./typing";
import { createViews } from "./views";

let running: Session | undefined;

export function activate(context: ExtensionContext): void {
  const session = (running = new Session());
  const { server, reviews } = session;
  drawMarks(session.files, session.patches, Uri.joinPath(context.extensionUri, "media"));
  server.isBusy = () => reviews.all.some((review) => review.running.length);

  // Outside a repository nothing starts, so nothing can complain.
  const startIfNeeded = (...uris: Uri[]): void => {
    if (server.state === "stopped" && uris.some(isInRepository)) void server.start();
  };
  const folders = () => (workspace.workspaceFolders ?? []).map(({ uri }) => uri);

  context.subscriptions.push(
    session.threads.controller,
    session.output,
    showStatus(server, reviews),
    provideLenses(server, session.patches),
    languages.registerDefinitionProvider({ scheme: SCHEME }, session.patches),
    keepCursors(),
    ...attestTyping(server),
    ...createViews(session, context.workspaceState),
    ...registerCommands(session),
    workspace.registerFileSystemProvider(SCHEME, session.documents, { isReadonly: true, isCaseSensitive: true }),
    workspace.onDidOpenTextDocument(({ uri }) => startIfNeeded(uri)),
    workspace.onDidChangeWorkspaceFolders(({ removed }) => {
      for (const { uri } of removed) session.reviews.forget(uri);
      startIfNeeded(...folders());
    }),
    workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration(`${SECTION}.server`)) await server.restart();
      else if (event.affectsConfiguration(SECTION)) await server.sendSettings();
    }),
  );
  startIfNeeded(...folders(), ...workspace.textDocuments.map(({ uri }) => uri));
}

export async function deactivate(): Promise<void> {
  await running?.server.stop();
}
