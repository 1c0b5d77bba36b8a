-- Accepting, rejecting, and taking that back.

local Place = require("review-lsp.place")
local commands = require("review-lsp.commands")
local navigation = require("review-lsp.navigation")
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
    argument.reason, argument.ask = call.text, verb == "reject" and call.bang or nil
  end
  return commands.run(verb, argument)
end

--- From the hunk under the cursor to the `count`th, or to the file's last.
---@param place review_lsp.Place
local function range_of_hunks(place, count)
  local first, hunks = place:hunk(), state.files[place.buffer].hunks
  local index = vim.iter(ipairs(hunks)):find(function(_, hunk)
    return hunk == first
  end)
  local _, last = Place.lines_of(hunks[math.min(index + count - 1, #hunks)], place.side)
  return Place.range_of(place.first, last)
end

--- What a verdict in a file's buffer is on.
---@param call review_lsp.Call
local function selection(call)
  local place, count = call.place, tonumber(call.options.count) or 1
  if not call.ranged and count <= 1 and (place.is_copy or call.bang) then
    return { uri = place:file(), id = place:hunk().id }
  end
  local argument = place:lines()
  if call.ranged then
    argument.lines = true
  elseif count > 1 then
    argument.range, argument.shown = range_of_hunks(place, count), state.files[place.buffer].shown
  end
  -- The lines of a copy, and those that wait for a reason, may not be the file's by then.
  argument.seen = (place.is_copy or call.bang) and Place.text_of(place.buffer) or nil
  return argument
end

--- A verdict on rows is one on each group, file and hunk that they hold, or on the selected lines of each hunk.
---@param call review_lsp.Call
local function judge_rows(verb, call)
  local parts = {} ---@type review_lsp.Row[][]
  for _, row in ipairs(call.place.rows) do
    local last = vim.tbl_get(parts, #parts, 1) or {}
    if row.group and row.group == last.group or row.hunk and row.uri == last.uri and last.hunk then
      table.insert(parts[#parts], row)
    elseif row.group or row.hunk or row.is_file and not (call.ranged and state.rows[call.place.buffer]) then
      table.insert(parts, { row })
    end
  end
  if #parts == 0 then
    task.stop(tr("There is no unreviewed hunk here. :Review next goes to one."))
  end
  for _, rows in ipairs(parts) do
    local row, side, first, last = rows[1], Place.lines_in(rows)
    if row.group then
      judge(verb, call, { uri = call.place.worktree, id = row.group })
    elseif row.is_file then
      judge(verb .. "File", call, { uri = row.uri, shown = row.shown })
    elseif call.ranged and first then
      local range = Place.range_of(first, last)
      judge(verb, call, { uri = row.uri, range = range, side = side, lines = true, shown = row.shown })
    else
      judge(verb, call, { uri = row.uri, id = row.hunk.id })
    end
  end
end

for _, verb in ipairs({ "accept", "reject" }) do
  M[verb] = {
    options = { "count" },
    run = function(call)
      if call.place.rows then
        return judge_rows(verb, call)
      end
      local hunk = not call.ranged and call.place:drawn("hunks")[1] or { line = call.place.first }
      if judge(verb, call, selection(call)) then
        navigation.advance(call.place, hunk)
      end
    end,
  }
  M[verb .. "File"] = {
    run = function(call)
      local drawn = call.place.rows and call.place.rows[1] or state.files[call.place.buffer] or {}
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
