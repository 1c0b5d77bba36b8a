-- One line for each thing that lists and pickers show.

local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

function M.branch(worktree)
  return worktree.branch ~= "" and worktree.branch or tr("(detached)")
end

--- Of anything that is listed.
function M.file(item)
  return (item.worktree and item.worktree .. " · " or "") .. (item.path or tr("whole review"))
end

--- Of a comment, finding or rejection.
function M.place(item)
  return item.path and item.line and ("%s:%d"):format(M.file(item), item.line) or M.file(item)
end

--- Of a comment, finding or rejection.
function M.summary(item)
  if item.severity then
    return ("[%s] %s"):format(tr(item.severity), item.title)
  end
  local start = item.text:sub(1, vim.str_byteindex(item.text, "utf-32", 200, false))
  if item.foreign then
    start = ("%s: %s"):format(item.author, start)
  end
  return item.status == "queued" and item.anchor == "exact" and start or ("[%s] %s"):format(item.label, start)
end

function M.marked(label, current)
  return (current and "● " or "  ") .. label
end

local function when(time)
  return os.date("%Y-%m-%d %H:%M", math.floor(time))
end

function M.entry(entry)
  return ("%s  %-7s %s %s"):format(when(entry.time), entry.verb, text.pad(tr(entry.state), 8), entry.summary)
end

function M.batch(batch)
  local parts = { when(batch.created), batch.id, batch.agent, batch.label }
  table.insert(parts, batch.tokens > 0 and tr("tokens: {count}", { count = batch.tokens }) or nil)
  table.insert(parts, batch.cost and ("%.2f %s"):format(batch.cost, batch.currency) or nil)
  table.insert(parts, batch.problem)
  return vim.trim(table.concat(parts, "  "))
end

return M
