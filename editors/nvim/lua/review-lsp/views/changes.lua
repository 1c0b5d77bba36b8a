-- The one view of many files' changes, since a point of the person's choice. Its rows stay still until they act.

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

---@class review_lsp.Subject
---@field root string
---@field since? string as the server names it
---@field group? string the id of one to show instead, with all its places
---@field uri? string of a file, to show only that
---@field reveal? boolean

---@type { subject: review_lsp.Subject, buffer: integer, chapters?: table[] }?
local shown

---@param subject review_lsp.Subject
local function ask(subject, is_seen)
  local uri = subject.uri or vim.uri_from_fname(subject.root)
  local params = { uri = uri, since = subject.since, reveal = subject.reveal, seen = is_seen }
  return server.request_blocking("review-lsp/changes", params)
end

---@param subject review_lsp.Subject
---@return string title, review_lsp.ViewRow[] rows, table[]? chapters
local function fetch(subject, is_seen)
  local worktree = vim.uri_from_fname(subject.root)
  if subject.group then
    local params = { uri = worktree, id = subject.group, reveal = subject.reveal }
    local group = server.request_blocking("review-lsp/group", params)
    return group.title, rows_of.of_group(subject.root, group)
  end
  local view = ask(subject, is_seen)
  local with_groups = view.since == "baseline" and not (subject.uri or subject.reveal)
  local groups = with_groups and server.request_blocking("review-lsp/groups", { uri = worktree }).groups or {}
  return view.title, rows_of.of_changes(subject.root, view, groups), view.chapters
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

---@param root string
function M.refresh_threads(root)
  local view = shown
  if view and view.subject.root == root and vim.fn.bufwinid(view.buffer) ~= -1 then
    task.run(function()
      local found = server.request("review-lsp/comments", { uri = vim.uri_from_fname(root) })
      if view == shown then
        draw_threads(view, found.comments)
      end
    end)
  end
end

local function jump()
  local row = state.rows[vim.api.nvim_get_current_buf()][vim.fn.line(".")]
  if row.target then
    task.run(require("review-lsp.navigation").go, { uri = row.uri, line = row.target })
  end
end

local function show(subject, buffer, rows, chapters)
  write(buffer, rows)
  shown = { subject = subject, buffer = buffer, chapters = chapters }
  local found = server.request_blocking("review-lsp/comments", { uri = vim.uri_from_fname(subject.root) })
  draw_threads(shown, found.comments)
end

function M.close()
  if shown and vim.fn.bufwinid(shown.buffer) ~= -1 then
    pcall(vim.api.nvim_win_close, vim.fn.bufwinid(shown.buffer), false) -- it may be the last window
    write(shown.buffer, {})
  end
  shown = nil
end

--- Inside a task.
---@param subject review_lsp.Subject
function M.open(subject)
  local title, rows, chapters = fetch(subject, state.has_focus)
  if #rows == 0 then
    M.close()
    return say(tr("{title}: no changes", { title = title }))
  end
  local buffer = report.buffer(NAME)
  vim.keymap.set("n", "<CR>", jump, { buffer = buffer })
  vim.b[buffer].review_lsp_root = subject.root
  local window = report.window(buffer, math.floor(vim.o.lines / 2))
  vim.wo[window][0].winbar = text.one_line(title):gsub("%%", "%%%%")
  show(subject, buffer, rows, chapters)
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
  report.enter(window)
end

--- Inside a task, after a verdict. The cursor goes to the next row that takes one.
function M.reload()
  if not (shown and vim.fn.bufwinid(shown.buffer) ~= -1) then
    return
  end
  local window = vim.fn.bufwinid(shown.buffer)
  local before, line = state.rows[shown.buffer], vim.api.nvim_win_get_cursor(window)[1]
  local fetched, _, rows, chapters = pcall(fetch, shown.subject, seen.is_visible(shown.buffer))
  if not fetched or #rows == 0 then -- a group is gone once it is decided
    return M.close()
  end
  while line > 1 and not (before[line].is_stop or before[line].sections) do
    line = line - 1
  end
  show(shown.subject, shown.buffer, rows, chapters)
  vim.api.nvim_win_call(window, function()
    vim.fn.cursor(math.min(line, #rows), 1)
    if not rows[vim.fn.line(".")].is_stop then
      M.step(false, 1)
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

--- Inside a task. The text that the rows' lines count in; refused if they no longer do.
---@param uri string
---@param side "new"|"old"
---@return string
function M.text_of(uri, side)
  local found =
    server.request_blocking("review-lsp/text", { uri = uri, side = side == "old" and "baseline" or "current" })
  if not (shown and vim.deep_equal(ask(shown.subject, false).chapters, shown.chapters)) then
    M.reload()
    task.stop(tr("The changes are no longer as they were shown. Look at them again."))
  end
  return found.text
end

return M
