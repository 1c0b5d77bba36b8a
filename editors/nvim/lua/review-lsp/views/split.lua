-- The baseline beside the file, in Neovim's diff mode. It follows the window to the next file.

local alignment = require("review-lsp.views.alignment")
local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")
local task = require("review-lsp.task")

local M = {}

local wheeled = false -- over the other window, which scrolls alone as in any diff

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

local function stop_comparing(pair)
  vim.cmd("diffoff!")
  alignment.clear(pair.buffer)
end

--- Diff mode folds unchanged lines, and with them their threads.
local function unfold_threads(pair)
  for _, comment in ipairs(vim.tbl_get(state.files, vim.api.nvim_win_get_buf(pair.baseline), "comments") or {}) do
    local old = comment.side == "old"
    local line = old and comment.end_line or comment.shown_end_line or 1
    vim.api.nvim_win_call(old and pair.baseline or pair.file, function()
      local view = vim.fn.winsaveview()
      for _, shown in ipairs({ line, line + 1 }) do -- a thread is drawn with the line below it
        vim.fn.cursor(shown, 1) -- the other side opens the fold opposite the cursor
        vim.cmd("silent! foldopen")
      end
      vim.fn.winrestview(view)
    end)
  end
end

local function compare(pair, path)
  stop_comparing(pair)
  show(pair.file, sides.new_side(path))
  show(pair.baseline, sides.name(path, "baseline"))
  pair.buffer = vim.api.nvim_win_get_buf(pair.file)
  vim.t.review_lsp_split = pair
  unfold_threads(pair)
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

local function align()
  local pair = vim.t.review_lsp_split
  if not pair or wheeled then
    return
  elseif not (windows() and vim.wo[pair.file].diff and vim.wo[pair.baseline].diff) then
    alignment.clear(pair.buffer)
  elseif vim.api.nvim_get_current_win() == pair.baseline then
    alignment.align(pair.baseline, pair.file)
  else
    alignment.align(pair.file, pair.baseline)
  end
end

---@param path string
function M.open(path)
  local file = vim.api.nvim_get_current_win()
  local baseline = vim.api.nvim_open_win(0, false, { split = "left", win = file })
  compare({ baseline = baseline, file = file, buffer = vim.api.nvim_get_current_buf() }, path)
  local group = vim.api.nvim_create_augroup("review-lsp.split", {})
  vim.api.nvim_create_autocmd("BufWinEnter", { group = group, callback = vim.schedule_wrap(follow) })
  -- Not on WinScrolled, after which 'scrollbind' can have the last word.
  vim.api.nvim_create_autocmd("SafeState", { group = group, callback = align })
  vim.on_key(function(key)
    wheeled = vim.fn.keytrans(key):find("ScrollWheel") ~= nil and vim.fn.getmousepos().winid ~= vim.fn.win_getid()
  end, vim.api.nvim_create_namespace("review-lsp.split"))
end

---@return boolean was_open
function M.close()
  local pair = windows()
  vim.t.review_lsp_split = nil
  if pair then
    stop_comparing(pair)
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
