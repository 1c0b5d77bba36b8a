-- Accepting, rejecting, and taking that back.

local commands = require("review-lsp.commands")
local navigation = require("review-lsp.navigation")
local selection = require("review-lsp.selection")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

---@param verb string
---@param call review_lsp.Call
---@param argument table
---@return table? result
local function judge(verb, call, argument)
  if vim.startswith(verb, "reject") then
    argument.reason, argument.ask = call.text, verb ~= "rejectFile" and call.bang or nil
  end
  return commands.run(verb, argument)
end

for _, verb in ipairs({ "accept", "reject" }) do
  M[verb] = {
    options = { "count" },
    run = function(call)
      local hunk = not call.ranged and call.place:drawn("hunks")[1] or {}
      for _, chosen in ipairs(selection.of(call)) do
        local lines = chosen.argument.lines and chosen.argument.range
        if judge(verb .. chosen.suffix, call, chosen.argument) then
          local line = lines and lines.start.line + 1 or hunk.line or call.place.first
          navigation.advance(call.place, { line = line, id = not lines and hunk.id or nil })
        end
      end
    end,
  }
  M[verb .. "File"] = {
    run = function(call)
      local drawn = state.files[call.place.buffer] or {}
      if judge(verb .. "File", call, { uri = call.place:file(), shown = drawn.shown }) then
        navigation.advance(call.place)
      end
    end,
  }
  M[verb .. "Group"] = {
    run = function(call)
      local id = require("review-lsp.groups").pick(call.place)
      if judge(verb, call, { uri = call.place.worktree, id = id }) and call.place.uri then
        navigation.advance(call.place, { line = call.place.first })
      end
    end,
  }
end

M.acceptFormatting = {
  run = function(call)
    local group = vim.iter(require("review-lsp.groups").of(call.place.worktree)):find(function(each)
      return each.kind == "format"
    end) or task.stop(tr("No change is only formatting."))
    commands.run("accept", { uri = call.place.worktree, id = group.id })
  end,
}

M.approve = {
  run = function(call)
    local approval = server.request("review-lsp/approval", { uri = call.place.worktree })
    local chosen = { title = approval.seen_button, hunks = approval.seen }
    if approval.all_button and not call.bang then
      local all = { title = approval.all_button, hunks = vim.list_extend(approval.unseen, approval.seen) }
      chosen = task.choose(#approval.seen > 0 and { chosen, all } or { all }, approval.question, function(choice)
        return choice.title
      end)
    end
    commands.run("approve", { uri = call.place.worktree, note = call.text, hunks = chosen.hunks })
  end,
}

--- Says which action is next, and gives its entry if the person agrees.
---@return integer?
local function confirmed_entry(verb, uri, buttons)
  local planned = server.request_blocking(server.command(verb, { uri = uri, dry_run = true }))
  local lines = vim.tbl_map(text.one_line, { planned.message, unpack(planned.notes) })
  if vim.fn.confirm(table.concat(lines, "\n"), buttons) ~= 1 then
    task.stop()
  end
  vim.cmd.redraw()
  return tonumber(planned.id)
end

M.undo = {
  run = function(call)
    local uri = call.place.worktree
    local entry = not (call.silent or call.bang) and confirmed_entry("undo", uri, tr("&Undo\n&Cancel")) or nil
    commands.run("undo", { uri = uri, skip = call.bang, entry = entry })
  end,
}

return M
