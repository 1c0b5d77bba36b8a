-- The one view of many files' changes, since a point of the person's choice. It keeps itself up to date.

local Canvas = require("review-lsp.views.canvas")
local report = require("review-lsp.views.report")
local rows_of = require("review-lsp.views.rows")
local say = require("review-lsp.views.message").say
local seen = require("review-lsp.seen")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local thread = require("review-lsp.views.thread")
local tr = require("review-lsp.language").tr

local M = {}

local NAME, NAMESPACE = "changes", vim.api.nvim_create_namespace("review-lsp.changes")
local REACTION_TIME = 1000 -- milliseconds for which a verdict is still meant for the row that was replaced

---@class review_lsp.Subject
---@field root string
---@field since? string as the server names it
---@field group? string the id of one to show instead, with all its places
---@field uri? string of a file, to show only that
---@field reveal? boolean

---@class review_lsp.Content
---@field title string
---@field rows review_lsp.ViewRow[]
---@field source table what the server gave, to tell whether it has changed
---@field comments table[]

---@class review_lsp.View
---@field subject review_lsp.Subject
---@field buffer integer
---@field source table
---@field reported table<string, boolean> the ids of the sections that were on the screen
---@field is_unseen? boolean whether it changed by itself, so that the person may not have read it
---@field replaced_at? integer when it last changed under the cursor

local shown ---@type review_lsp.View?

---@return integer?
local function window_of(view)
  local window = view and vim.fn.bufwinid(view.buffer)
  return window ~= -1 and window or nil
end

---@param subject review_lsp.Subject
---@param request? function by default, keys wait for the answer
---@return review_lsp.Content
local function fetch(subject, request)
  request = request or server.request_blocking
  local worktree, content = vim.uri_from_fname(subject.root), nil
  if subject.group then
    local group = request("review-lsp/group", { uri = worktree, id = subject.group, reveal = subject.reveal })
    content = { title = group.title, rows = rows_of.of_group(subject.root, group), source = group }
  else
    local params = { uri = subject.uri or worktree, since = subject.since, reveal = subject.reveal }
    local view = request("review-lsp/changes", params)
    local with_groups = view.since == "baseline" and not (subject.uri or subject.reveal)
    local groups = with_groups and request("review-lsp/groups", { uri = worktree }).groups or {}
    local rows = rows_of.of_changes(subject.root, view, groups)
    content = { title = view.title, rows = rows, source = { view.chapters, groups } }
  end
  content.comments = request("review-lsp/comments", { uri = worktree }).comments
  return content
end

local function no_changes(content)
  return tr("{title}: no changes", { title = content.title })
end

---@param rows review_lsp.ViewRow[]
local function write(buffer, rows)
  vim.api.nvim_buf_clear_namespace(buffer, -1, 0, -1)
  report.write(
    buffer,
    0,
    vim.tbl_map(function(row)
      return row.text
    end, rows)
  )
  require("review-lsp.views.highlights").define()
  for index, row in ipairs(rows) do
    if row.highlight then
      local details = { end_row = index, hl_group = row.highlight, hl_eol = true, priority = 1 }
      vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, index - 1, 0, details)
    end
    for _, word in ipairs(row.words or {}) do
      local details = { end_col = word[2], hl_group = row.word_highlight }
      vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, index - 1, word[1], details)
    end
  end
  state.rows[buffer] = rows
end

--- Each under the last of its lines that the view holds. The one whose fix is shown stands for every other row.
local function draw_threads(view, comments)
  local canvas, rows = Canvas.new(view.buffer, "new"), state.rows[view.buffer]
  local fixed = (view.subject.since or ""):match("^comment:(.+)")
  local by_file, last_rows = vim.defaulttable(), {}
  for _, comment in ipairs(comments) do
    table.insert(by_file[comment.uri or ""], comment)
    if fixed and vim.startswith(comment.id, fixed) then
      last_rows[comment], fixed = 1, nil
    end
  end
  local default = next(last_rows)
  for index, row in ipairs(rows) do
    row.comment = default
    for _, comment in ipairs(row.line and by_file[row.uri] or {}) do
      if comment.line and comment.side == row.side and comment.line <= row.line and row.line <= comment.end_line then
        row.comment, last_rows[comment] = comment, index
      end
    end
  end
  vim.api.nvim_buf_clear_namespace(view.buffer, Canvas.NAMESPACE, 0, -1)
  for _, comment in ipairs(comments) do
    if last_rows[comment] then
      canvas:add_rows(last_rows[comment], false, thread.rows_on(canvas, comment))
    end
  end
  canvas:finish()
end

local function jump()
  local row = state.rows[vim.api.nvim_get_current_buf()][vim.fn.line(".")]
  if row.target then
    task.run(require("review-lsp.navigation").go, { uri = row.uri, line = row.target })
  end
end

---@param content review_lsp.Content
local function show(subject, window, content)
  local buffer = vim.api.nvim_win_get_buf(window)
  write(buffer, #content.rows > 0 and content.rows or { { text = no_changes(content) } })
  vim.wo[window][0].winbar = text.one_line(content.title):gsub("%%", "%%%%")
  shown = { subject = subject, buffer = buffer, source = content.source, reported = {} }
  draw_threads(shown, content.comments)
end

--- A hunk is seen once one of its changed lines is on the screen, and a group once its example is.
local function report_seen()
  local view, window = shown, window_of(shown)
  if not (view and window) or view.is_unseen or view.subject.group or not seen.is_visible(view.buffer) then
    return
  end
  local subject, known = view.subject, vim.tbl_count(view.reported)
  local first, last = vim.fn.line("w0", window), vim.fn.line("w$", window)
  for _, id in ipairs(rows_of.sections_between(state.rows[view.buffer], first, last)) do
    view.reported[id] = true
  end
  if vim.tbl_count(view.reported) > known then
    local uri = subject.uri or vim.uri_from_fname(subject.root)
    server.request_now(
      "review-lsp/sawSections",
      { uri = uri, since = subject.since, ids = vim.tbl_keys(view.reported) }
    )
  end
end

function M.close()
  local window = window_of(shown)
  if window and not pcall(vim.api.nvim_win_close, window, false) then -- the last window cannot close
    vim.api.nvim_win_call(window, vim.cmd.enew)
  end
  shown = nil
end

--- Inside a task.
---@param subject review_lsp.Subject
function M.open(subject)
  local content = fetch(subject)
  if #content.rows == 0 then
    M.close()
    return say(no_changes(content))
  end
  local buffer = report.buffer(NAME)
  vim.keymap.set("n", "<CR>", jump, { buffer = buffer })
  vim.b[buffer].review_lsp_root = subject.root
  local window = report.window(buffer, math.floor(vim.o.lines / 2))
  show(subject, window, content)
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
  report.enter(window)
  report_seen()
  vim.api.nvim_create_autocmd({ "WinScrolled", "WinResized" }, {
    group = vim.api.nvim_create_augroup("review-lsp.changes.seen", {}),
    callback = report_seen,
  })
end

--- Inside a task, after a verdict. The cursor goes to the next row that takes one.
function M.reload()
  local view, window = shown, window_of(shown)
  if not (view and window) then
    return
  end
  local before, line = state.rows[view.buffer], vim.api.nvim_win_get_cursor(window)[1]
  local fetched, content = pcall(fetch, view.subject)
  if not fetched or #content.rows == 0 then -- a group is gone once it is decided
    return M.close()
  end
  while line > 1 and not (before[line].is_stop or before[line].sections) do
    line = line - 1
  end
  show(view.subject, window, content)
  vim.api.nvim_win_call(window, function()
    vim.fn.cursor(math.min(line, #content.rows), 1)
    if not content.rows[vim.fn.line(".")].is_stop then
      M.step(false, 1)
    end
  end)
  report_seen()
end

--- The cursor stays on its row, and that row where it is on the screen.
---@param view review_lsp.View
---@param content review_lsp.Content
local function update(view, content)
  local window = window_of(view)
  if view ~= shown or not window then
    return
  elseif vim.deep_equal(content.source, view.source) then
    return draw_threads(view, content.comments)
  end
  local position = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  local line, is_same = rows_of.follow(state.rows[view.buffer], position.lnum, content.rows)
  show(view.subject, window, content)
  shown.is_unseen, shown.replaced_at = true, view.replaced_at
  if not is_same then
    shown.replaced_at = vim.uv.now()
  end
  position.lnum, position.topline = line, math.max(1, position.topline + line - position.lnum)
  vim.api.nvim_win_call(window, function()
    vim.fn.winrestview(position)
  end)
end

--- Not under a selection, nor while a command that has read the rows is running.
local function when_idle(view, work)
  vim.api.nvim_create_autocmd("SafeState", {
    group = vim.api.nvim_create_augroup("review-lsp.changes", {}), -- which drops older work
    callback = function()
      if vim.api.nvim_get_current_buf() ~= view.buffer or vim.api.nvim_get_mode().mode == "n" then
        work()
        return true
      end
    end,
  })
end

local refreshing, again = false, false

--- After something else may have changed the review. What comes in this way is not seen yet.
---@param root? string
function M.refresh(root)
  local view = shown
  if not (view and window_of(view)) or (root and root ~= view.subject.root) then
    return
  elseif refreshing then
    again = true
    return
  end
  refreshing = true
  task.run(function()
    local fetched, content = pcall(fetch, view.subject, server.request)
    refreshing = false
    if fetched then
      when_idle(view, function()
        update(view, content)
      end)
    end
    if again then
      again = false
      M.refresh()
    end
  end)
end

--- In the view: to the next group or hunk that takes a verdict, wrapping round.
---@param backward boolean
---@param count integer
function M.step(backward, count)
  local rows, line = state.rows[vim.api.nvim_get_current_buf()], vim.fn.line(".")
  for _ = 1, count do
    for _ = 1, #rows do
      line = (line + (backward and -2 or 0)) % #rows + 1
      if rows[line].is_stop then
        break
      end
    end
  end
  vim.fn.cursor(line, 1)
end

--- What the view shows, if the person is in it.
---@return review_lsp.Subject?
function M.subject()
  return shown and shown.buffer == vim.api.nvim_get_current_buf() and shown.subject or nil
end

local function refuse()
  task.stop(tr("The changes are no longer as they were shown. Look at them again."))
end

local function require_current()
  if not (shown and vim.deep_equal(fetch(shown.subject).source, shown.source)) then
    M.reload()
    refuse()
  end
end

--- Inside a task. Who decides something in the view has read it, unless it changed under their cursor just now.
function M.before_verdict()
  local view = shown
  if not (view and view.is_unseen and window_of(view)) then
    return
  elseif view.replaced_at and vim.uv.now() - view.replaced_at < REACTION_TIME then
    refuse()
  end
  require_current()
  view.is_unseen = false
  report_seen()
end

--- Inside a task. The text that the rows' lines count in; refused if they no longer do.
---@param uri string
---@param side "new"|"old"
---@return string
function M.text_of(uri, side)
  local found =
    server.request_blocking("review-lsp/text", { uri = uri, side = side == "old" and "baseline" or "current" })
  require_current()
  return found.text
end

return M
