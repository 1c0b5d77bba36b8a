-- Getting around the review.

local lists = require("review-lsp.views.lists")
local navigation = require("review-lsp.navigation")
local split = require("review-lsp.views.split")

local M = {}

for suffix, kind in pairs({ [""] = "hunk", Comment = "comment", Finding = "finding" }) do
  for direction, backward in pairs({ next = false, prev = true }) do
    M[direction .. suffix] = {
      run = function()
        navigation.step(kind, backward, vim.v.count1)
      end,
    }
  end
end

for _, name in ipairs({ "files", "comments", "findings", "queue", "queueAll" }) do
  M[name] = {
    run = function(call)
      lists.open(name, call.place.root, call.bang)
    end,
  }
end

M.diff = {
  run = function(call)
    if not split.close() then
      split.open(vim.uri_to_fname(call.place:file()))
    end
  end,
}

return M
