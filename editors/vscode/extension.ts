// Starts `npcc lsp`, which does all the work.

import { type ExtensionContext, workspace } from "vscode"
import { LanguageClient } from "vscode-languageclient/node"

export async function activate(context: ExtensionContext): Promise<void> {
  const settings = workspace.getConfiguration("npcc")
  const server = { command: settings.get("program", "npcc"), args: ["lsp", ...settings.get<string[]>("folders", [])] }
  const languages = ["typescript", "javascript", "json", "jsonc"]
  const documentSelector = languages.map((language) => ({ scheme: "file", language }))
  const client = new LanguageClient("npcc", "npcc", server, { documentSelector })
  context.subscriptions.push(client)
  await client.start()
}
