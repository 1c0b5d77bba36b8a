-- Quickfix lists of files, comments, findings and the queue. The one on show keeps itself up to date.

local groups = require("review-lsp.groups")
local hints = require("review-lsp.views.hints")
local purpose = require("review-lsp.purpose")
local queue = require("review-lsp.queue")
local server = require("review-lsp.server")
local sides = require("review-lsp.views.sides")
local say = require("review-lsp.views.message").say
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr
local wording = require("review-lsp.views.wording")

local M = {}

--- `row` is what verbs act on there.
---@param row review_lsp.Row
local function item(entry, line, words, row)
  return {
    -- Not `filename`: quickfix remembers the buffer of a relative name, even from another worktree.
    bufnr = entry.uri and vim.fn.bufadd(sides.name_to_open(vim.uri_to_fname(entry.uri))),
    module = text.one_line(wording.file(entry)),
    lnum = line or 1,
    text = text.one_line(words),
    user_data = row,
  }
end

local function remark_item(remark)
  local row = { uri = remark.uri, [remark.severity and "finding" or "comment"] = remark.id and remark or nil }
  return item(remark, remark.shown_line or remark.line, wording.summary(remark), row)
end

local function heading_item(words)
  return { text = text.one_line(hints.with_verbs(words)), valid = false, user_data = { is_heading = true } }
end

--- It leads to the group's example.
local function group_item(root, group)
  local example = group.shown[1]
  local entry = { uri = vim.uri_from_fname(vim.fs.joinpath(root, example.path)), path = example.path }
  return item(entry, example.line, "⋯ " .. group.title, { group = group.id })
end

local function file_item(file)
  local size = file.hunks > 0 and ("+%d -%d"):format(file.added, file.removed) or ""
  local remarks = {}
  table.insert(remarks, file.comments > 0 and tr("comments: {count}", { count = file.comments }) or nil)
  table.insert(remarks, file.findings > 0 and tr("findings: {count}", { count = file.findings }) or nil)
  local progress = ("%2d/%-3d"):format(file.accepted, file.hunks + file.accepted)
  local words = ("%s %s %s"):format(text.pad(tr(file.status), 9), text.pad(size, 10), table.concat(remarks, " · "))
  words = ("%s %s %s"):format(file.hunks == 0 and "✓" or " ", progress, vim.trim(words))
  return item(file, file.line, words, { uri = file.uri, is_file = true })
end

local reasons = {} ---@type { of?: string[], titles?: string[] }

--- Asking runs git, so an open list asks again only when something else is compared.
local function reason_titles(uri, status)
  local compared = { uri, status.scope, status.base }
  if not vim.deep_equal(reasons.of, compared) then
    reasons = { of = compared, titles = purpose.titles(uri) }
  end
  return reasons.titles
end

--- Why the change was made and what is left, then the groups, then the files in reading order.
local function file_list(params, context)
  local found = server.request("review-lsp/files", params)
  local done = #vim.tbl_filter(function(file)
    return file.hunks == 0
  end, found.files)
  local items = {}
  if #found.files > 0 then
    local status = state.statuses[context.root] or server.request("review-lsp/status", params)
    local headings = { reason_titles(params.uri, status), status.overview or {}, status.warnings }
    items = vim.iter(headings):flatten():map(heading_item):totable()
  end
  for _, group in ipairs(groups.of(params.uri)) do
    table.insert(items, group_item(context.root, group))
  end
  local fields = { done = done, count = #found.files, scope = found.scope }
  return tr("Files reviewed: {done} of {count} · scope {scope}", fields),
    vim.list_extend(items, vim.tbl_map(file_item, found.files))
end

local function queue_list(found)
  return tr("To send: {count}", { count = #found.items }), vim.tbl_map(remark_item, found.items)
end

--- Each asks the server, and gives the title and the items.
local LISTS = {
  files = file_list,
  comments = function(params)
    local found = server.request("review-lsp/comments", params)
    return tr("Comments: {count}", { count = #found.comments }), vim.tbl_map(remark_item, found.comments)
  end,
  findings = function(params)
    local found = server.request("review-lsp/findings", params)
    return tr("Findings: {count}", { count = #found.findings }), vim.tbl_map(remark_item, found.findings)
  end,
  queue = function(params)
    return queue_list(queue.of(params.uri))
  end,
  queueAll = function(params)
    return queue_list(queue.everywhere(params.uri))
  end,
}

--- Aligned in columns, with the bars that the quickfix syntax looks for. A file shows no line.
local function format(range)
  local items, width = vim.fn.getqflist({ id = range.id, items = true }).items, 0
  for _, entry in ipairs(items) do
    if not entry.user_data.group then
      width = math.min(60, math.max(width, vim.api.nvim_strwidth(entry.module)))
    end
  end
  return vim.tbl_map(function(entry)
    local row = entry.user_data
    if row.is_heading or row.group then
      return (row.is_heading and "|| " or "") .. entry.text
    end
    local line = row.is_file and "" or ("%4d "):format(entry.lnum)
    return ("%s |%s| %s"):format(text.pad(entry.module, width), line, entry.text)
  end, vim.list_slice(items, range.start_idx, range.end_idx))
end

local function fetch(context)
  local params = { uri = vim.uri_from_fname(context.root), resolved = context.resolved }
  local title, items = LISTS[context.list](params, context)
  return { title = title, items = items, context = { review_lsp = context }, quickfixtextfunc = format }
end

local function height_for(list)
  return math.min(#list.items + 1, math.max(10, math.floor(vim.o.lines / 3)))
end

local function current()
  local list = vim.fn.getqflist({ id = 0, idx = 0, size = 0, context = true, winid = true })
  return list, type(list.context) == "table" and list.context.review_lsp or nil
end

--- Inside a task.
---@param name "files"|"comments"|"findings"|"queue"|"queueAll"
---@param root string
---@param resolved? boolean
function M.open(name, root, resolved)
  reasons = {}
  local status = state.statuses[root]
  local list = fetch({ list = name, root = root, resolved = name == "comments" and resolved or nil })
  if #list.items == 0 then
    return say(list.title)
  end
  list.idx = vim.iter(ipairs(list.items)):find(function(_, entry)
    return not entry.user_data.is_heading
  end)
  vim.fn.setqflist({}, select(2, current()) and "r" or " ", list)
  vim.cmd("botright copen " .. height_for(list))
  vim.b.review_lsp_root = root
  vim.wo[0][0].number, vim.wo[0][0].relativenumber, vim.wo[0][0].wrap = false, false, false
  if state.statuses[root] ~= status then -- the review changed while the list was fetched
    M.refresh(root)
  end
end

--- Inside a task. Its files, in a tab of its own.
---@param root string
function M.open_worktree(root)
  vim.cmd.tabnew()
  vim.cmd("tcd " .. vim.fn.fnameescape(root))
  M.open("files", root)
end

local refreshing, again = false, false

--- Only while its window is open: a verdict on a file that was never opened covers what was listed.
---@param root string
function M.refresh(root)
  local shown, context = current()
  if not context or (context.root ~= root and context.list ~= "queueAll") or shown.winid == 0 then
    return
  elseif refreshing then
    again = true
    return
  end
  refreshing = true
  task.run(function()
    local fetched, list = pcall(fetch, context)
    while vim.fn.state("x") ~= "" do -- a list must not change under a jump that is still loading its buffer
      task.await(function(resume)
        vim.defer_fn(resume, 20)
      end)
    end
    local now, context_now = current()
    refreshing = false
    if fetched and now.winid ~= 0 and vim.deep_equal(context, context_now) then
      local view = vim.api.nvim_win_call(now.winid, vim.fn.winsaveview)
      list.idx = math.max(1, math.min(now.idx, #list.items))
      vim.fn.setqflist({}, "r", list)
      if #list.items > now.size and height_for(list) > vim.fn.winheight(now.winid) then
        vim.api.nvim_win_set_height(now.winid, height_for(list))
      end
      vim.api.nvim_win_call(now.winid, function()
        vim.fn.winrestview(view)
      end)
    end
    if again then
      again = false
      M.refresh(root)
    end
  end)
end

return M
