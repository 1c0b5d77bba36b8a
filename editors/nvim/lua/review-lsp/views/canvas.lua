-- A buffer that is being drawn on.

---@class review_lsp.Canvas
---@field buffer integer
---@field side "new"|"old"
---@field width integer of the narrowest window
---@field split boolean whether the other side is shown beside it
---@field above table<integer, string[][][]> virtual lines by line; Neovim's order for several marks varies
---@field below table<integer, string[][][]>
local Canvas = { NAMESPACE = vim.api.nvim_create_namespace("review-lsp") }
Canvas.__index = Canvas

---@param buffer integer
---@param side "new"|"old"
---@return review_lsp.Canvas
function Canvas.new(buffer, side)
  local canvas = { buffer = buffer, side = side, width = vim.o.columns, split = false, above = {}, below = {} }
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local info = vim.fn.getwininfo(window)[1]
    -- Two cells spare, for a sign column that opens with these marks.
    canvas.width = math.max(20, math.min(canvas.width, info.width - info.textoff - 2))
    canvas.split = canvas.split or vim.wo[window].diff
  end
  return setmetatable(canvas, Canvas)
end

---@param line integer
---@param details vim.api.keyset.set_extmark
---@param column? integer
function Canvas:mark(line, details, column)
  local count = vim.api.nvim_buf_line_count(self.buffer)
  details.end_row = details.end_row and math.min(details.end_row, count - 1)
  line = math.max(1, math.min(line, count))
  vim.api.nvim_buf_set_extmark(self.buffer, Canvas.NAMESPACE, line - 1, column or 0, details)
end

---@param line integer
---@param above boolean
---@param rows string[][][]
function Canvas:add_rows(line, above, rows)
  local by_line = above and self.above or self.below
  by_line[line] = vim.list_extend(by_line[line] or {}, rows)
end

function Canvas:finish()
  for _, above in ipairs({ true, false }) do
    for line, rows in pairs(above and self.above or self.below) do
      self:mark(line, { virt_lines = rows, virt_lines_above = above })
    end
  end
end

return Canvas
