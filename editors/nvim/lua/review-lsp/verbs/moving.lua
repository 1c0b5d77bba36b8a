-- Getting around the review.

local changes = require("review-lsp.views.changes")
local lists = require("review-lsp.views.lists")
local navigation = require("review-lsp.navigation")
local split = require("review-lsp.views.split")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

for suffix, kind in pairs({ [""] = "hunk", Comment = "comment", Finding = "finding" }) do
  for direction, backward in pairs({ next = false, prev = true }) do
    M[direction .. suffix] = {
      run = function()
        if kind == "hunk" and changes.subject() then
          return changes.step(backward, vim.v.count1)
        end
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

M.otherEnd = {
  run = function(call)
    local move = call.place:move() or task.stop(tr("No code moved from here or to here."))
    navigation.go({ uri = move.other_uri, line = move.other_line, side = move.side == "new" and "old" or "new" })
  end,
}

M.diff = {
  run = function(call)
    if not split.close() then
      split.open(vim.uri_to_fname(call.place:file()))
    end
  end,
}

return M
