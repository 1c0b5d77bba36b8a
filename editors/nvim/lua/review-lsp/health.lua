-- :checkhealth review-lsp

local connection = require("review-lsp.connection")
local options = require("review-lsp.options")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local tr = require("review-lsp.language").tr

local M = {}

function M.check()
  vim.health.start("review-lsp")
  local advice = connection.missing()
  if advice then
    return vim.health.error(advice)
  end
  vim.health.ok(tr("The server is `{command}`.", { command = table.concat(options.server_command(), " ") }))
  if vim.fn.executable("git") == 0 then
    return vim.health.error(tr("git was not found."), tr("Install git and put it on PATH."))
  end

  local root = next(state.statuses) or state.root_of(vim.fn.getcwd())
  if not root then
    return vim.health.info(tr("This is not inside a git worktree. Open a file of a repository."))
  end
  connection.require_server(root)
  local client = server.client()
  if not client then
    return vim.health.error(tr("The server did not start. See {path}.", { path = vim.lsp.log.get_filename() }))
  end
  vim.health.ok(tr("The server runs, in version {version}.", { version = client.server_info.version }))
  for folder, status in pairs(state.statuses) do
    (status.error and vim.health.error or vim.health.ok)(folder .. ": " .. (status.error or status.summary))
    vim.iter(status.warnings):each(vim.health.warn)
  end

  vim.health.start("review-lsp doctor")
  local result, refusal = server.request_now(server.command("doctor", { uri = vim.uri_from_fname(root) }))
  if refusal then
    return vim.health.error(refusal)
  end
  vim.health.info(result.text)
end

return M
