-- Text to read, in a window at the bottom.

local tr = require("review-lsp.language").tr

local M = {}

--- What it holds comes from agents and the repository, so its modelines do not count.
---@param buffer integer
function M.make_scratch(buffer)
  local options = vim.bo[buffer]
  options.buftype, options.swapfile, options.modeline, options.undolevels = "nofile", false, false, -1
end

--- The buffer of that name, made on first use.
---@param name string
---@return integer
function M.buffer(name)
  local buffer = vim.fn.bufadd("review-lsp://" .. name)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    M.make_scratch(buffer)
    vim.fn.bufload(buffer)
    vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "hide", false
    vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, nowait = true, desc = tr("Close") })
  end
  return buffer
end

---@param buffer integer
---@param first integer
---@param lines string[] replace the lines from `first` on
function M.write(buffer, first, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, first, -1, true, lines)
  vim.bo[buffer].modifiable = false
end

---@param buffer integer
---@param height integer
---@return integer window
function M.window(buffer, height)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    window = vim.api.nvim_open_win(buffer, false, { split = "below", win = -1, height = height })
    local options = vim.wo[window][0]
    options.number, options.relativenumber, options.signcolumn, options.foldenable = false, false, "no", false
    options.wrap, options.linebreak, options.conceallevel, options.winfixheight = true, true, 0, true
    options.diff, options.scrollbind, options.cursorbind, options.foldcolumn = false, false, false, "0"
  end
  return window
end

--- A slow answer must not take the keys of someone typing.
---@param window integer
function M.enter(window)
  if vim.api.nvim_get_mode().mode == "n" then
    vim.api.nvim_set_current_win(window)
  end
end

local function lines_of(text)
  return vim.split(text:gsub("\n$", ""), "\n")
end

--- Inside a task. By `:write`, which replaces a file only if forced.
---@param name string
---@param text string
---@param path string
---@param force boolean
function M.save(name, text, path, force)
  local buffer = M.buffer(name)
  M.write(buffer, 0, lines_of(text))
  local failure = vim.api.nvim_buf_call(buffer, function()
    local written, why = pcall(vim.api.nvim_command, (force and "write! " or "write ") .. vim.fn.fnameescape(path))
    return not written and why or nil
  end)
  if failure then
    require("review-lsp.task").stop((failure:gsub("^.-(E%d+:)", "%1")))
  end
end

---@param name string
---@param text string
---@param syntax? string
---@param root? string the worktree that :Review means there
---@return integer window
function M.open(name, text, syntax, root)
  local buffer, lines = M.buffer(name), lines_of(text)
  M.write(buffer, 0, lines)
  vim.bo[buffer].syntax, vim.b[buffer].review_lsp_root = syntax or "", root
  local window = M.window(buffer, math.min(#lines + 2, math.floor(vim.o.lines / 2)))
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
  M.enter(window)
  return window
end

return M
