-- A file's hunks and threads, drawn in its buffer.

local Place = require("review-lsp.place")
local highlights = require("review-lsp.views.highlights")
local options = require("review-lsp.options")
local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local text = require("review-lsp.views.text")
local thread = require("review-lsp.views.thread")
local tr = require("review-lsp.language").tr

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("review-lsp")
local THREAD_WIDTH, MESSAGE_ROWS = 100, 16

---@class review_lsp.Canvas
---@field buffer integer
---@field side string
---@field width integer of the narrowest window
---@field split boolean whether the other side is shown beside it
---@field above table<integer, string[][][]> virtual lines by line; Neovim's order for several marks varies
---@field below table<integer, string[][][]>

---@param canvas review_lsp.Canvas
local function mark(canvas, line, details)
  local count = vim.api.nvim_buf_line_count(canvas.buffer)
  details.end_row = details.end_row and math.min(details.end_row, count - 1)
  line = math.max(1, math.min(line, count))
  vim.api.nvim_buf_set_extmark(canvas.buffer, NAMESPACE, line - 1, 0, details)
end

local function add_rows(by_line, line, rows)
  by_line[line] = vim.list_extend(by_line[line] or {}, rows)
end

---@param canvas review_lsp.Canvas
local function removed_rows(canvas, lines)
  local rows, limit = {}, options.get().removed_lines
  for index, line in ipairs(lines) do
    local wrapped, whole = text.wrap(text.printable(line, vim.bo[canvas.buffer].tabstop), canvas.width, limit - #rows)
    for _, row in ipairs(wrapped) do
      table.insert(rows, { { text.pad(row, vim.o.columns), "ReviewRemoved" } })
    end
    if not whole then
      local rest = tr("… more removed lines: {count}. :Review diff shows them.", { count = #lines - index + 1 })
      table.insert(rows, { { rest, "ReviewRemovedSign" } })
      break
    end
  end
  return rows
end

---@param canvas review_lsp.Canvas
local function draw_hunk(canvas, hunk)
  local first, last = Place.lines_of(hunk, canvas.side)
  local old, is_text = canvas.side == "old", hunk.kind == "text"
  local has_lines = (old and hunk.old_lines or hunk.new_lines) > 0
  local sign = { "▌", "ReviewChangedSign" }
  if is_text and hunk.new_lines == 0 then
    sign = { old and "▌" or hunk.new_start < first and "▔" or "▁", "ReviewRemovedSign" }
  elseif is_text and hunk.old_lines == 0 then
    sign = { old and "▁" or "▌", "ReviewAddedSign" }
  end
  mark(canvas, first, {
    end_row = last - 1,
    sign_text = sign[1],
    sign_hl_group = sign[2],
    priority = options.get().sign_priority,
    line_hl_group = is_text and has_lines and not canvas.split and (old and "ReviewRemoved" or "ReviewAdded") or nil,
  })
  local label = hunk.label
  if hunk.kind == "link" or hunk.kind == "submodule" then -- no buffer holds what these point to
    label = ("%s: %s → %s"):format(label, hunk.removed[1] or "∅", hunk.added[1] or "∅")
  end
  if not label:find("^%+%d+ %-%d+$") then -- the size alone is plain to see
    mark(canvas, first, { virt_text = { { " " .. text.one_line(label), "ReviewChangedSign" } } })
  end
  if #hunk.removed > 0 and is_text and not (old or canvas.split) and options.get().removed_lines > 0 then
    local above = hunk.new_lines > 0 or hunk.new_start < first
    add_rows(
      above and canvas.above or canvas.below,
      above and first or hunk.new_start,
      removed_rows(canvas, hunk.removed)
    )
  end
end

---@param canvas review_lsp.Canvas
local function draw_comment(canvas, comment)
  local first, last = Place.lines_of(comment, canvas.side)
  if not first or (canvas.split and comment.side ~= canvas.side) then
    return
  end
  local rows = thread.rows(comment, math.min(canvas.width, THREAD_WIDTH), MESSAGE_ROWS)
  add_rows(comment.line and canvas.below or canvas.above, last, rows)
  if comment.line then
    mark(canvas, first, { end_row = last - 1, number_hl_group = thread.colour(comment) })
  end
end

--- Neovim scrolls virtual lines above line 1 out of sight.
function M.reveal_top()
  if vim.fn.line("w0") == 1 and vim.fn.line(".") <= 2 then
    local rows = vim.api.nvim_win_text_height(0, { end_row = 0, end_vcol = 0 }).fill
    vim.fn.winrestview({ topfill = math.min(rows, vim.fn.winheight(0) - 2) })
  end
end

---@param buffer integer
function M.draw(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  local file, windows = state.files[buffer], vim.fn.win_findbuf(buffer)
  if not file then
    return
  end
  highlights.define()
  local _, shown = sides.parse(vim.api.nvim_buf_get_name(buffer))
  local side = shown == "baseline" and "old" or "new"
  local canvas = { buffer = buffer, side = side, width = vim.o.columns, split = false, above = {}, below = {} }
  for _, window in ipairs(windows) do
    local info = vim.fn.getwininfo(window)[1]
    -- Two cells spare, for a sign column that opens with these marks.
    canvas.width = math.max(20, math.min(canvas.width, info.width - info.textoff - 2))
    canvas.split = canvas.split or vim.wo[window].diff
  end
  for _, hunk in ipairs(file.hunks) do
    draw_hunk(canvas, hunk)
  end
  for _, comment in ipairs(file.comments) do
    draw_comment(canvas, comment)
  end
  for _, above in ipairs({ true, false }) do
    for line, rows in pairs(above and canvas.above or canvas.below) do
      mark(canvas, line, { virt_lines = rows, virt_lines_above = above })
    end
  end
  for _, window in ipairs(windows) do
    vim.api.nvim_win_call(window, M.reveal_top)
  end
end

function M.draw_visible()
  for _, buffer in ipairs(vim.fn.tabpagebuflist()) do
    M.draw(buffer)
  end
end

return M
