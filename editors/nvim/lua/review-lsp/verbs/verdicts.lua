-- Accepting, rejecting, and taking that back.

local commands = require("review-lsp.commands")
local navigation = require("review-lsp.navigation")
local state = require("review-lsp.state")

local M = {}

---@param verb string
---@param call review_lsp.Call
---@param argument table
local function judge(verb, call, argument)
  argument.uri = call.place:file()
  if vim.startswith(verb, "reject") then
    argument.reason, argument.ask = call.text, verb == "reject" and call.bang or nil
  end
  local hunks = call.place:drawn("hunks")
  if commands.run(verb, argument) then
    navigation.advance(call.place, not vim.endswith(verb, "File") and (hunks[1] or { line = call.place.first }) or nil)
  end
end

for _, verb in ipairs({ "accept", "reject" }) do
  M[verb] = {
    run = function(call)
      local place = call.place
      -- A range counts in the file, so a copy's hunk goes by its id. So does one that waits for a reason.
      local by_id = place.is_copy or call.bang
      judge(verb, call, by_id and { id = place:hunk().id } or { range = place:range() })
    end,
  }
  M[verb .. "File"] = {
    run = function(call)
      judge(verb .. "File", call, { shown = vim.tbl_get(state.files, call.place.buffer, "shown") })
    end,
  }
end

M.approve = {
  run = function(call)
    commands.run("approve", { uri = call.place.worktree, note = call.text })
  end,
}

M.undo = {
  run = function(call)
    commands.run("undo", { uri = call.place.worktree, skip = call.bang })
  end,
}

M.redo = {
  run = function(call)
    commands.run("redo", { uri = call.place.worktree })
  end,
}

M.merge = {
  run = function(call)
    commands.run("merge", { uri = call.place.worktree, into = call.text })
  end,
}

return M
