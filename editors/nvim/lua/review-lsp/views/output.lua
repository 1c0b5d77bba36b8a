-- The live output of a worktree's agents and commands.

local report = require("review-lsp.views.report")

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("review-lsp.output")
local HEIGHT, KEPT_LINES = 8, 10000
local HIGHLIGHTS = { start = "Title", thought = "Comment", tool = "Function", notice = "WarningMsg", ["end"] = "Title" }
local STREAMED = { text = true, thought = true }

local roots = {} ---@type string[] in the order of their first output

local function buffer_of(root)
  if not vim.list_contains(roots, root) then
    table.insert(roots, root)
  end
  local buffer = report.buffer(("output/%d/%s"):format(vim.fn.index(roots, root) + 1, vim.fs.basename(root)))
  vim.b[buffer].review_lsp_root = root
  return buffer
end

local function window_for(buffer)
  local window = report.window(buffer, HEIGHT)
  vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
end

---@param piece { root: string, job: string, kind: string, text: string }
function M.add(piece)
  local buffer = buffer_of(piece.root)
  if piece.kind == "start" and vim.b[buffer].review_lsp_kind == "end" then -- the last job's output is no news
    report.write(buffer, 0, {})
  end
  local count = vim.api.nvim_buf_line_count(buffer)
  local last = vim.api.nvim_buf_get_lines(buffer, -2, -1, true)[1]
  local continues = last == "" or (STREAMED[piece.kind] and vim.b[buffer].review_lsp_kind == piece.kind)
  local following = vim.tbl_filter(function(window)
    return vim.api.nvim_win_get_cursor(window)[1] == count
  end, vim.fn.win_findbuf(buffer))

  local first = continues and count - 1 or count
  local lines = vim.split((continues and last or "") .. piece.text, "\r?\n")
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, first, -1)
  report.write(buffer, first, lines)
  vim.b[buffer].review_lsp_kind = piece.kind
  for row, line in ipairs(HIGHLIGHTS[piece.kind] and lines or {}) do
    local details = { end_col = #line, hl_group = HIGHLIGHTS[piece.kind] }
    vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, first + row - 1, 0, details)
  end
  if count > 2 * KEPT_LINES then
    vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
    report.write(buffer, 0, vim.api.nvim_buf_get_lines(buffer, -KEPT_LINES, -1, true))
  end

  for _, window in ipairs(following) do
    vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
  end
  if piece.kind == "start" and piece.job == "submit" and require("review-lsp.options").get().output then
    pcall(window_for, buffer) -- no window can open while the command-line window is
  end
end

---@param root string
function M.toggle(root)
  local buffer = buffer_of(root)
  if vim.fn.bufwinid(buffer) == -1 then
    window_for(buffer)
  else
    vim.api.nvim_win_close(vim.fn.bufwinid(buffer), false)
  end
end

return M
