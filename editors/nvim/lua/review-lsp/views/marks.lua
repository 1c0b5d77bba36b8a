-- A file's hunks and threads, drawn in its buffer.

local Canvas = require("review-lsp.views.canvas")
local Place = require("review-lsp.place")
local highlights = require("review-lsp.views.highlights")
local hunks = require("review-lsp.views.hunks")
local seen = require("review-lsp.seen")
local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local thread = require("review-lsp.views.thread")

local M = {}

---@param canvas review_lsp.Canvas
local function draw_comment(canvas, comment)
  local first, last = Place.lines_of(comment, canvas.side)
  if not (first and last) or (canvas.split and comment.side ~= canvas.side) then
    return
  end
  local rows = thread.rows_on(canvas, comment)
  canvas:add_rows(last, not comment.line, rows)
  if comment.line then
    canvas:mark(first, { end_row = last - 1, number_hl_group = thread.colour(comment) })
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
  vim.api.nvim_buf_clear_namespace(buffer, Canvas.NAMESPACE, 0, -1)
  local file = state.files[buffer]
  if not file then
    return
  end
  highlights.define()
  local _, shown = sides.parse(vim.api.nvim_buf_get_name(buffer))
  local canvas = Canvas.new(buffer, shown == "baseline" and "old" or "new")
  hunks.draw(canvas, file)
  for _, comment in ipairs(file.comments) do
    draw_comment(canvas, comment)
  end
  canvas:finish()
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, M.reveal_top)
  end
  seen.report(buffer)
end

function M.draw_visible()
  for _, buffer in ipairs(vim.fn.tabpagebuflist()) do
    if not state.rows[buffer] then -- the view of changes draws its own threads
      M.draw(buffer)
    end
  end
end

return M
