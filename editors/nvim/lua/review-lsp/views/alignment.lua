-- Keeps two windows in diff mode level. Diff mode does not count virtual lines, such as a thread's.

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("review-lsp.alignment")

---@class review_lsp.Column
---@field window integer
---@field buffer integer
---@field gaps { after: integer, height: integer }[] virtual lines, by the line above them
---@field rows integer[] the row of the diff on which each line stands, counting filler but not gaps

local aligned ---@type table? how the windows were left

--- Anyone's: findings may be virtual lines too.
local function gaps_in(buffer)
  return vim.tbl_map(function(mark)
    return { after = mark[2] + (mark[4].virt_lines_above and 0 or 1), height = #mark[4].virt_lines }
  end, vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { type = "virt_lines", details = true }))
end

local function look_at(window)
  local buffer, view = vim.api.nvim_win_get_buf(window), vim.api.nvim_win_call(window, vim.fn.winsaveview)
  return { window, buffer, vim.b[buffer].changedtick, view.topline, view.topfill, gaps_in(buffer) }
end

local function rows_in(window)
  return vim.api.nvim_win_call(window, function()
    local rows, filler = { [0] = 0 }, vim.fn.diff_filler
    for line = 1, vim.fn.line("$") do
      rows[line] = rows[line - 1] + filler(line) + 1
    end
    return rows
  end)
end

--- Opposite each gap of `from`, put as many blank rows.
---@param from review_lsp.Column
---@param to review_lsp.Column
local function mirror(from, to)
  for _, gap in ipairs(from.gaps) do
    local row = from.rows[math.min(gap.after, #from.rows)]
    local line = math.min(row, #to.rows)
    while to.rows[line] > row do
      line = line - 1
    end
    vim.api.nvim_buf_set_extmark(to.buffer, NAMESPACE, math.max(line - 1, 0), 0, {
      virt_lines = vim.fn["repeat"]({ {} }, gap.height),
      virt_lines_above = line == 0,
    })
  end
end

--- The row on which each line stands, gaps and blank rows included.
---@param column review_lsp.Column
local function drawn_rows(column)
  local heights, rows, added = {}, { [0] = 0 }, 0
  for _, gap in ipairs(gaps_in(column.buffer)) do
    heights[gap.after] = (heights[gap.after] or 0) + gap.height
  end
  for line, row in ipairs(column.rows) do
    added = added + (heights[line - 1] or 0)
    rows[line] = row + added
  end
  return rows
end

local function scroll_to(window, rows, first)
  local top = 1
  while top < #rows and rows[top] < first do
    top = top + 1
  end
  vim.api.nvim_win_call(window, function()
    vim.fn.winrestview({
      topline = top,
      topfill = math.max(rows[top] - first, 0),
      lnum = math.max(vim.fn.line("."), top), -- or Neovim scrolls back to the cursor
    })
  end)
end

--- 'scrollbind' goes wrong while the top of a window cuts through virtual lines.
---@param from review_lsp.Column
---@param to review_lsp.Column
local function scroll(from, to)
  local view = vim.api.nvim_win_call(from.window, vim.fn.winsaveview)
  local rows = drawn_rows(from)
  local first = math.max(rows[view.topline] - view.topfill, rows[view.topline - 1] + 1) -- a gap may have shrunk
  scroll_to(from.window, rows, first)
  scroll_to(to.window, drawn_rows(to), first)
end

---@param buffer integer
function M.clear(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  end
end

local function column_of(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  M.clear(buffer)
  return { window = window, buffer = buffer, gaps = gaps_in(buffer) }
end

--- Quick if nothing has changed.
---@param leader integer the window that keeps its view
---@param follower integer
function M.align(leader, follower)
  if vim.deep_equal(aligned, { look_at(leader), look_at(follower) }) then
    return
  end
  local one, other = column_of(leader), column_of(follower)
  if #one.gaps + #other.gaps > 0 then
    one.rows, other.rows = rows_in(leader), rows_in(follower)
    mirror(one, other)
    mirror(other, one)
    scroll(one, other)
  end
  aligned = { look_at(leader), look_at(follower) }
end

return M
