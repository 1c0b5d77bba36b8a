-- Read-only buffers named review-lsp://SIDE/PATH: a file's baseline, or its current text where that is not the disk's.

local server = require("review-lsp.server")
local state = require("review-lsp.state")
local task = require("review-lsp.task")

local M = {}

---@param path string
---@param side "baseline"|"current"
function M.name(path, side)
  return ("review-lsp://%s/%s"):format(side, (path:gsub("^/", "")))
end

---@param name string
---@return string? path, string? side
function M.parse(name)
  local side, path = name:match("^review%-lsp://(%l+)/(.+)")
  if side == "baseline" or side == "current" then
    return path:find("^%a:") and path or "/" .. path, side
  end
end

--- The buffer for a file's new side: the file itself, unless it is no plain file or the scope is a commit or the index.
---@param path string
---@return string
function M.new_side(path)
  local found, status = vim.uv.fs_lstat(path), state.status_of(path)
  local is_on_disk = found and found.type == "file" and (not status or status.on_disk)
  return is_on_disk and vim.fn.fnamemodify(path, ":.") or M.name(path, "current")
end

--- Where to read a changed file. A deleted one has only its baseline.
---@param path string
---@return string
function M.name_to_open(path)
  local on_disk = (state.status_of(path) or { on_disk = true }).on_disk
  return on_disk and not vim.uv.fs_lstat(path) and M.name(path, "baseline") or M.new_side(path)
end

--- A FileState counts lines in the file on disk, which these buffers do not hold.
local function recount(file, side)
  for _, hunk in ipairs(side == "current" and file.hunks or {}) do
    hunk.line = hunk.new_start + (hunk.new_lines == 0 and 1 or 0)
    hunk.end_line = math.max(hunk.line, hunk.new_start + hunk.new_lines - 1)
  end
  for _, finding in ipairs(side == "current" and file.findings or {}) do
    if finding.side == "new" then
      finding.shown_line, finding.shown_end_line = finding.line, finding.end_line
    end
  end
  for _, comment in ipairs(side == "baseline" and file.status == "deleted" and file.comments or {}) do
    comment.side = "old" -- there is no other side to draw it on
  end
  return file
end

--- Quickfix entries and marks in the buffer already count in the new lines, so they must not move.
local function replace_lines(buffer, lines)
  function M.write()
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  end
  vim.bo[buffer].modifiable = true
  vim.cmd("lockmarks lua require('review-lsp.views.sides').write()")
end

---@param buffer integer
---@param request fun(method: string, params: table): any
local function fill(buffer, request)
  local path, side = M.parse(vim.api.nvim_buf_get_name(buffer))
  local uri = vim.uri_from_fname(path or "")
  local file = request("review-lsp/file", { uri = uri })
  local lines = vim.split(request("review-lsp/text", { uri = uri, side = side }).text:gsub("\r?\n$", ""), "\r?\n")
  if side == "current" then -- a FileState places them in the file itself, if that is open
    file.comments = vim.tbl_filter(function(comment)
      return comment.path == file.path
    end, request("review-lsp/comments", { uri = uri }).comments)
  end
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) then
    replace_lines(buffer, lines)
  end
  vim.bo[buffer].modifiable, vim.bo[buffer].modified = false, false
  state.files[buffer] = recount(file, side)
  require("review-lsp.views.findings").draw(buffer, side == "baseline" and "old" or "new", file.findings)
  require("review-lsp.views.marks").draw(buffer)
end

--- Blocks, because whoever opens the buffer places the cursor next.
---@param buffer integer
function M.read(buffer)
  local path = assert(M.parse(vim.api.nvim_buf_get_name(buffer)))
  require("review-lsp.views.report").make_scratch(buffer)
  -- Not "nofile": the quickfix list would open each entry in a new window, rather than in this one.
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "", "unload", false
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buffer,
    once = true,
    callback = function()
      vim.diagnostic.reset(nil, buffer)
    end,
  })
  task.run(function()
    require("review-lsp.connection").require_server(state.root_of(path) or task.stop())
    fill(buffer, server.request_blocking)
    -- 'syntax' and not 'filetype', which would start language servers on a buffer that is no file.
    vim.bo[buffer].syntax = vim.filetype.match({ filename = path, buf = buffer }) or ""
    pcall(vim.treesitter.start, buffer, vim.treesitter.language.get_lang(vim.bo[buffer].syntax))
  end)
end

--- A copy gives way to the file, once the scope is back on the disk or the file is.
local function give_way(buffer, name)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      local view = vim.fn.winsaveview()
      vim.cmd("buffer " .. vim.fn.bufadd(name))
      vim.bo.buflisted = true
      vim.fn.winrestview(view)
    end)
  end
end

---@param root string
function M.refresh(root)
  for _, buffer in ipairs(vim.tbl_keys(state.files)) do
    local path, side = M.parse(vim.api.nvim_buf_get_name(buffer))
    if path and vim.tbl_get(state.files, buffer, "root") == root then
      if side == "current" and not M.parse(M.new_side(path)) then
        pcall(give_way, buffer, M.new_side(path)) -- not while the command-line window is open
      else
        task.run(fill, buffer, server.request)
      end
    end
  end
end

return M
