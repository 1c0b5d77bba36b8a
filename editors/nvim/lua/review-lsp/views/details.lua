-- All that is known about the lines under the cursor, uncut.

local report = require("review-lsp.views.report")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

local function prefixed(prefix, lines)
  return #lines > 0 and prefix .. table.concat(lines, "\n" .. prefix) or nil
end

local function finding_parts(finding)
  return {
    ("@@ %s · %s"):format(finding.message, finding.id),
    prefixed("  ", vim.split(finding.detail, "\n")),
    finding.fix == "" and "  " .. tr("Suggested fix: remove these lines")
      or finding.fix and "  " .. tr(":Review fix would write:") .. "\n" .. prefixed("+", vim.split(finding.fix, "\n")),
  }
end

local function comment_parts(comment)
  local parts = { ("@@ %s · %s"):format(comment.label, comment.id), prefixed("  │ ", comment.excerpt) }
  for _, message in ipairs({ comment, unpack(comment.replies) }) do
    local author = message.author == "you" and tr("you") or message.author
    table.insert(parts, prefixed("  ", vim.split(author .. ": " .. message.text, "\n")))
  end
  return parts
end

local function hunk_parts(hunk)
  return {
    ("@@ %s · %s"):format(hunk.label, hunk.id),
    prefixed("-", hunk.removed or {}),
    prefixed("+", hunk.added or {}),
  }
end

---@param place review_lsp.Place
function M.open(place)
  local blocks = {}
  for _, kind in ipairs({ { "findings", finding_parts }, { "comments", comment_parts }, { "hunks", hunk_parts } }) do
    for _, item in ipairs(place:drawn(kind[1])) do
      table.insert(blocks, vim.iter(kind[2](item)):join("\n"))
    end
  end
  if #blocks == 0 then
    task.stop(tr("There is no hunk, comment or finding here."))
  end
  report.open("show", table.concat(blocks, "\n\n"), "diff", place.root)
end

return M
