-- What a submit would send. Inside a task.

local server = require("review-lsp.server")
local wording = require("review-lsp.views.wording")
local tr = require("review-lsp.language").tr

local M = {}

---@class review_lsp.Queue
---@field items table[] the comments, and the rejections in the shape of comments
---@field unsaved string[]
---@field recipients table[] who would get it, in each worktree

---@param uri string
---@param order? table the submit's options, on which the recipient depends
---@return review_lsp.Queue
function M.of(uri, order)
  local queue = server.request("review-lsp/queue", vim.tbl_extend("force", order or {}, { uri = uri }))
  local rejections = vim.tbl_map(function(rejection)
    return vim.tbl_extend("force", rejection, { label = tr("rejected"), text = rejection.reason or "" })
  end, queue.rejections)
  return {
    items = vim.list_extend(queue.comments, rejections),
    unsaved = queue.unsaved,
    recipients = { queue.recipient },
  }
end

--- Each item says which `worktree` it is of.
---@param uri string
---@param order? table
---@return review_lsp.Queue
function M.everywhere(uri, order)
  local all = { items = {}, unsaved = {}, recipients = {} }
  for _, worktree in ipairs(server.request("review-lsp/worktrees", { uri = uri }).worktrees) do
    if worktree.queued > 0 then
      local queue = M.of(worktree.uri, order)
      for _, item in ipairs(queue.items) do
        item.worktree = wording.branch(worktree)
      end
      queue.recipients[1].text = wording.branch(worktree) .. " · " .. queue.recipients[1].text
      vim.list_extend(all.recipients, queue.recipients)
      vim.list_extend(all.items, queue.items)
      vim.list_extend(all.unsaved, queue.unsaved)
    end
  end
  return all
end

return M
