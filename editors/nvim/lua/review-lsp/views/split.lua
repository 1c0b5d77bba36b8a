-- The baseline beside the file, in Neovim's diff mode. It follows the window to the next file.

local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local task = require("review-lsp.task")

local M = {}

--- The tab's two windows.
---@return { baseline: integer, file: integer, buffer: integer }?
local function windows()
  local pair = vim.t.review_lsp_split
  return pair and vim.api.nvim_win_is_valid(pair.baseline) and vim.api.nvim_win_is_valid(pair.file) and pair or nil
end

local function show(window, name)
  vim.api.nvim_win_call(window, function()
    local buffer = vim.fn.bufadd(name)
    if buffer ~= vim.api.nvim_get_current_buf() then
      vim.cmd.buffer(buffer)
    end
    vim.cmd.diffthis()
  end)
end

local function compare(pair, path)
  vim.cmd("diffoff!")
  show(pair.file, sides.new_side(path))
  show(pair.baseline, sides.name(path, "baseline"))
  pair.buffer = vim.api.nvim_win_get_buf(pair.file)
  vim.t.review_lsp_split = pair
  vim.api.nvim_win_call(pair.file, function()
    vim.cmd("normal! zv")
    vim.fn.winrestview({ topfill = vim.fn.line("w0") == 1 and vim.fn.diff_filler(1) or 0 })
  end)
end

local function follow()
  local pair = windows()
  if not pair or vim.api.nvim_win_get_buf(pair.file) == pair.buffer then
    return
  end
  local name = vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(pair.file))
  local path = sides.parse(name) or name
  if state.root_of(path) then
    task.run(compare, pair, path)
  else
    M.close()
  end
end

---@param path string
function M.open(path)
  local file = vim.api.nvim_get_current_win()
  local baseline = vim.api.nvim_open_win(0, false, { split = "left", win = file })
  compare({ baseline = baseline, file = file }, path)
  local group = vim.api.nvim_create_augroup("review-lsp.split", {})
  vim.api.nvim_create_autocmd("BufWinEnter", { group = group, callback = vim.schedule_wrap(follow) })
end

---@return boolean was_open
function M.close()
  local pair = windows()
  vim.t.review_lsp_split = nil
  if pair then
    vim.cmd("diffoff!")
    local path = sides.parse(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(pair.file)))
    if path then -- of a deleted file, the side to keep is the baseline
      vim.api.nvim_win_set_buf(pair.file, vim.fn.bufadd(sides.name_to_open(path)))
    end
    vim.api.nvim_win_close(pair.baseline, true)
  end
  return pair ~= nil
end

--- Diff mode keeps the two cursors on matching lines.
function M.leave_baseline()
  local pair = windows()
  if pair and vim.api.nvim_get_current_win() == pair.baseline then
    vim.api.nvim_set_current_win(pair.file)
  end
end

return M
