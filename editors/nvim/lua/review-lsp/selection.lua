-- What a verdict is on: the commands that an `accept` or a `reject` comes to, where the person is. Inside a task.

local Place = require("review-lsp.place")
local changes = require("review-lsp.views.changes")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

---@class review_lsp.Selection
---@field suffix ""|"File"|"Shown" of the command's name
---@field argument table

--- The first `count` of these hunks or definitions, from the one under the cursor.
---@param place review_lsp.Place
---@return table[]
local function from_cursor(place, items, count)
  for index, item in ipairs(items) do
    local first, last = item.line, item.end_line
    if item.kind then
      first, last = Place.lines_of(item, place.side)
    end
    if first <= place.first and place.first <= last then
      return vim.list_slice(items, index, index + count - 1)
    end
  end
  return {}
end

---@param call review_lsp.Call
---@return table argument
local function in_file(call)
  local place, count = call.place, math.max(1, tonumber(call.options.count) or 1)
  local argument = place:lines()
  -- The lines of a copy, and those that wait for a reason, may not be the file's by the time of the verdict.
  argument.seen = (place.is_copy or call.bang) and Place.text_of(place.buffer) or nil
  if call.ranged then
    return vim.tbl_extend("error", argument, { lines = true })
  end
  -- What is drawn may lag behind a verdict that was typed just before.
  local file = place.is_copy and state.files[place.buffer]
    or server.request_blocking("review-lsp/file", { uri = place:file() })
  local parts = from_cursor(place, place.side == "new" and file.parts or {}, count)
  local hunks = from_cursor(place, file.hunks, count)
  if #parts > 0 then
    local last = vim.iter(parts):rfind(function(part)
      return part.hunk == parts[1].hunk
    end)
    argument.range, argument.lines = Place.range_of(parts[1].line, last.end_line), true
  elseif #hunks == 1 and (place.is_copy or call.bang) then
    return { uri = argument.uri, id = hunks[1].id }
  elseif #hunks > 1 then
    argument.range = Place.range_of(place.first, select(2, Place.lines_of(hunks[#hunks], place.side)))
  end
  return argument
end

---@param place review_lsp.Place
---@return review_lsp.Selection[]
local function in_list(place)
  local selections = {}
  for _, row in ipairs(place.rows) do
    if row.group then
      table.insert(selections, { suffix = "", argument = { uri = place.worktree, id = row.group } })
    elseif row.is_file then
      table.insert(selections, { suffix = "File", argument = { uri = row.uri } })
    end
  end
  return selections
end

local function is_changed(row)
  return row.kind ~= "kept"
end

--- The sections that these rows change lines of, and whether they hold all of those lines.
local function sections_in(rows)
  local sections, whole = {}, 0
  for _, row in ipairs(rows) do
    if row.section ~= sections[#sections] then
      table.insert(sections, row.section)
      whole = whole + #vim.tbl_filter(is_changed, row.section.rows)
    end
  end
  return sections, #rows == whole
end

---@param call review_lsp.Call
---@param subject review_lsp.Subject
---@return review_lsp.Selection[]
local function in_view(call, subject)
  local place, row = call.place, call.place.rows[1] --[[@as review_lsp.ViewRow]]
  local sections = row.sections or { row.section }
  changes.before_verdict()
  if row.group and not call.ranged then
    return { { suffix = "", argument = { uri = place.worktree, id = row.group } } }
  elseif call.ranged then
    local lines = vim.tbl_filter(function(each)
      return each.section and each.kind and is_changed(each)
    end, place.rows)
    local is_whole
    sections, is_whole = sections_in(lines)
    if not is_whole then
      if #sections > 1 or sections[1].id ~= sections[1].hunks[1] then
        task.stop(tr("Select whole hunks here, or lines of one hunk in :Review patch."))
      end
      place.uri, place.rows = lines[1].uri, lines
      return { { suffix = "", argument = vim.tbl_extend("error", place:lines(), { lines = true }) } }
    end
  end
  local ids = {}
  for _, section in ipairs(sections) do
    table.insert(ids, section.decidable and section.id or nil)
  end
  return #ids > 0 and { { suffix = "Shown", argument = { uri = place.worktree, since = subject.since, ids = ids } } }
    or {}
end

---@param call review_lsp.Call
---@return review_lsp.Selection[]
function M.of(call)
  local subject = changes.subject()
  local selections = subject and in_view(call, subject)
    or call.place.rows and in_list(call.place)
    or { { suffix = "", argument = in_file(call) } }
  return #selections > 0 and selections or task.stop(tr("There is no unreviewed hunk here. :Review next goes to one."))
end

return M
