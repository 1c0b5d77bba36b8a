-- Where the person is, in the server's terms.

local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

--- What a row of a list, or of the view of changes, stands for.
---@class review_lsp.Row
---@field uri? string
---@field side? "new"|"old"
---@field line? integer on that side
---@field is_file? boolean whether it stands for the whole file
---@field hunk? table
---@field group? string its id
---@field comment? table
---@field finding? table

---@class review_lsp.Place
---@field buffer integer
---@field root string
---@field worktree string the root's URI
---@field uri? string the file's
---@field side "new"|"old"
---@field is_copy boolean whether the buffer is one of views/sides.lua
---@field first integer
---@field last integer
---@field rows? review_lsp.Row[] those chosen, if the buffer lists things rather than shows a file
local Place = {}
Place.__index = Place

---@return review_lsp.Row[]?
local function rows_of(buffer)
  if vim.fn.win_gettype() ~= "quickfix" then
    return state.rows[buffer]
  end
  local list = vim.fn.getqflist({ items = true, context = true })
  if type(list.context) == "table" and list.context.review_lsp then
    return vim.tbl_map(function(item)
      return item.user_data
    end, list.items)
  end
end

--- Of rows that hold both sides of a change, the new side counts.
---@param rows review_lsp.Row[] of one file
---@return "new"|"old" side, integer? first, integer? last
function Place.lines_in(rows)
  local lines = { new = {}, old = {} }
  for _, row in ipairs(rows) do
    if row.line then
      table.insert(lines[row.side], row.line)
    end
  end
  local side = #lines.new == 0 and #lines.old > 0 and "old" or "new"
  return side, lines[side][1], lines[side][#lines[side]]
end

---@param first? integer
---@param last? integer
---@return review_lsp.Place
function Place.here(first, last)
  local buffer = vim.api.nvim_get_current_buf()
  local name = vim.api.nvim_buf_get_name(buffer)
  local path, side = sides.parse(name)
  path = path or (vim.bo[buffer].buftype == "" and name ~= "" and name or nil)
  local root = path and state.root_of(path)
  if not root then
    path, root = nil, vim.b[buffer].review_lsp_root or state.root_of(vim.fn.getcwd())
  end
  if not root then
    task.stop(tr("This is not inside a git worktree. Open a file of a repository."))
  end
  local place = setmetatable({
    buffer = buffer,
    root = root,
    worktree = vim.uri_from_fname(root),
    uri = path and vim.uri_from_fname(path),
    side = side == "baseline" and "old" or "new",
    is_copy = side ~= nil,
    first = first or vim.fn.line("."),
    last = last or vim.fn.line("."),
  }, Place)
  local rows = rows_of(buffer)
  if rows then
    place.rows = vim.list_slice(rows, place.first, place.last)
    place.uri = vim.tbl_get(place.rows, 1, "uri")
  end
  return place
end

---@return string uri
function Place:file()
  return self.uri or task.stop(tr("This window shows no file of the review. Open one first."))
end

---@return lsp.Range
function Place.range_of(first, last)
  return { start = { line = first - 1, character = 0 }, ["end"] = { line = last, character = 0 } }
end

--- The chosen lines, as a command's argument. It has no `range` where a row stands for no line.
---@return table
function Place:lines()
  if not self.rows then
    return { uri = self:file(), side = self.side, range = Place.range_of(self.first, self.last) }
  end
  local side, first, last = Place.lines_in(vim.tbl_filter(function(row)
    return row.uri == self.uri
  end, self.rows))
  if not first then
    return { uri = self:file() }
  end
  local seen = require("review-lsp.views.changes").text_of(self:file(), side)
  return { uri = self:file(), side = side, range = Place.range_of(first, last), seen = seen }
end

--- The buffer's whole text, as the server counts lines in it.
---@param buffer integer
---@return string
function Place.text_of(buffer)
  local ending = vim.bo[buffer].fileformat == "dos" and "\r\n" or "\n"
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), ending) .. ending
end

--- The lines of a hunk, comment or finding in a buffer that shows `side`; nil if it is not drawn there.
---@param item table
---@param side string
---@return integer? first, integer? last
function Place.lines_of(item, side)
  if item.kind and side == "old" then
    return math.max(item.old_start, 1), math.max(item.old_start + item.old_lines - 1, item.old_start, 1)
  elseif item.kind or (side == "old" and item.side == "old") then
    return item.line or 1, item.end_line or 1
  elseif side == "new" or not item.line then
    return item.shown_line or 1, item.shown_end_line or 1
  end
end

--- What is drawn on these lines.
---@param kind "hunks"|"comments"|"findings"
---@return table[]
function Place:drawn(kind)
  if self.rows then
    local found = {}
    for _, row in ipairs(self.rows) do
      local item = row[kind:sub(1, -2)]
      if item and item ~= found[#found] then
        table.insert(found, item)
      end
    end
    return found
  end
  return vim.tbl_filter(function(item)
    local first, last = Place.lines_of(item, self.side)
    return first ~= nil and first <= self.last and last >= self.first
  end, vim.tbl_get(state.files, self.buffer, kind) or {})
end

---@return table
function Place:hunk()
  return self:drawn("hunks")[1] or task.stop(tr("There is no unreviewed hunk here. :Review next goes to one."))
end

--- The end of moved code that is drawn here.
---@return table?
function Place:move()
  local hunk = self:drawn("hunks")[1]
  return vim.iter(vim.tbl_get(state.files, self.buffer, "moves") or {}):find(function(move)
    if move.side == self.side then
      return move.line <= self.last and move.end_line >= self.first
    end
    return move.side == "old"
      and hunk ~= nil
      and move.line < hunk.old_start + hunk.old_lines
      and move.end_line >= hunk.old_start
  end)
end

--- The id of the group that is drawn here.
---@return string?
function Place:group()
  if self.rows then
    return vim.tbl_get(self.rows, 1, "group")
  end
  return (self:move() or {}).group or (self:drawn("hunks")[1] or {}).group
end

return Place
