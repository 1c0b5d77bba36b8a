-- What a submit would send. Inside a task.

local server = require("review-lsp.server")
local wording = require("review-lsp.views.wording")
local tr = require("review-lsp.language").tr

local M = {}

---@class review_lsp.Queue
---@field items table[] the comments, and the rejections in the shape of comments
---@field unsaved string[]

---@param uri string
---@return review_lsp.Queue
function M.of(uri)
  local queue = server.request("review-lsp/queue", { uri = uri })
  local rejections = vim.tbl_map(function(rejection)
    return vim.tbl_extend("force", rejection, { label = tr("rejected"), text = rejection.reason or "" })
  end, queue.rejections)
  return { items = vim.list_extend(queue.comments, rejections), unsaved = queue.unsaved }
end

--- Each item says which `worktree` it is of.
---@param uri string
---@return review_lsp.Queue
function M.everywhere(uri)
  local all = { items = {}, unsaved = {} }
  for _, worktree in ipairs(server.request("review-lsp/worktrees", { uri = uri }).worktrees) do
    if worktree.queued > 0 then
      local queue = M.of(worktree.uri)
      for _, item in ipairs(queue.items) do
        item.worktree = wording.branch(worktree)
      end
      vim.list_extend(all.items, queue.items)
      vim.list_extend(all.unsaved, queue.unsaved)
    end
  end
  return all
end

return M
