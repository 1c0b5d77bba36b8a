-- Verbs that only run the server's command of that name on the worktree.

local commands = require("review-lsp.commands")
local server = require("review-lsp.server")

local M = {}

--- The field that takes the text after the verb, for the commands that have one. No other needs naming here.
local TEXT_FIELDS = {
  cancelTurn = "id",
  commit = "message",
  settle = "id",
  merge = "into",
  openBranch = "branch",
  sync = "remote",
  release = "id",
  report = "id",
  undoTurn = "id",
}

--- The server's commands, if it runs.
---@return string[]
function M.names()
  local client = server.client()
  return vim.tbl_map(function(name)
    return name:match("%.(.*)")
  end, client and vim.tbl_get(client.server_capabilities, "executeCommandProvider", "commands") or {})
end

--- The fields of the others come as NAME=VALUE, or as NAME alone for a switch.
---@param name string
---@return review_lsp.Verb?
function M.verb(name)
  local function run(call)
    local argument = { uri = call.place.worktree }
    if TEXT_FIELDS[name] then
      argument[TEXT_FIELDS[name]] = call.text
    else
      for word in vim.gsplit(call.text or "", "%s+", { trimempty = true }) do
        local field, value = word:match("^([%l_]+)=(.*)")
        argument[field or word] = value or true
      end
    end
    commands.run(name, argument)
  end
  return vim.list_contains(M.names(), name) and { run = run } or nil
end

return M
