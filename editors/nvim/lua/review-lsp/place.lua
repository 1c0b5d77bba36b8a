-- Where the person is, in the server's terms.

local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

---@class review_lsp.Place
---@field buffer integer
---@field root string
---@field worktree string the root's URI
---@field uri? string the file's
---@field side "new"|"old"
---@field is_copy boolean whether the buffer is one of views/sides.lua
---@field first integer
---@field last integer
local Place = {}
Place.__index = Place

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
  return setmetatable({
    buffer = buffer,
    root = root,
    worktree = vim.uri_from_fname(root),
    uri = path and vim.uri_from_fname(path),
    side = side == "baseline" and "old" or "new",
    is_copy = side ~= nil,
    first = first or vim.fn.line("."),
    last = last or vim.fn.line("."),
  }, Place)
end

---@return string uri
function Place:file()
  return self.uri or task.stop(tr("This window shows no file of the review. Open one first."))
end

---@return lsp.Range
function Place.range_of(first, last)
  return { start = { line = first - 1, character = 0 }, ["end"] = { line = last, character = 0 } }
end

function Place:range()
  return Place.range_of(self.first, self.last)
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
  return vim.tbl_filter(function(item)
    local first, last = Place.lines_of(item, self.side)
    return first ~= nil and first <= self.last and last >= self.first
  end, vim.tbl_get(state.files, self.buffer, kind) or {})
end

---@return table
function Place:hunk()
  return self:drawn("hunks")[1] or task.stop(tr("There is no unreviewed hunk here. :Review next goes to one."))
end

return Place
