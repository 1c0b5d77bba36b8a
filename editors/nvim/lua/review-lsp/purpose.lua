-- Why the change was made. Inside a task.

local server = require("review-lsp.server")
local tr = require("review-lsp.language").tr

local M = {}

local TITLES = 3

--- For the top of the review.
---@param worktree string
---@return string[]
function M.titles(worktree)
  local purpose = server.request("review-lsp/purpose", { uri = worktree })
  local titles = vim.tbl_map(function(reason)
    return reason.title
  end, vim.list_slice(purpose.reasons, 1, TITLES))
  local more = #purpose.reasons - #titles + purpose.earlier_commits
  table.insert(titles, more > 0 and tr("… and {count} more: :Review why", { count = more }) or nil)
  return titles
end

---@param worktree string
---@return string
function M.text(worktree)
  local parts = vim.tbl_map(function(reason)
    return vim.trim(reason.title .. "\n\n" .. reason.text)
  end, server.request("review-lsp/purpose", { uri = worktree }).reasons)
  return table.concat(parts, "\n\n────\n")
end

return M
