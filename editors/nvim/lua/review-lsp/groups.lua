-- Groups of mechanical changes. Inside a task.

local server = require("review-lsp.server")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

---@param worktree string
---@return table[]
function M.of(worktree)
  return server.request("review-lsp/groups", { uri = worktree }).groups
end

--- The one under the cursor. Where there is none, the person picks.
---@param place review_lsp.Place
---@return string id
function M.pick(place)
  local here = place:group()
  if here then
    return here
  end
  local groups = M.of(place.worktree)
  if #groups == 0 then
    task.stop(tr("No groups"))
  end
  return task.choose(groups, tr("Which group?"), function(group)
    return group.title
  end).id
end

return M
