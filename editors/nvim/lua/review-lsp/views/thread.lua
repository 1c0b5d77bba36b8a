-- A comment and its replies as rows of [text, highlight] chunks.

local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

local EXCERPT_LINES, WIDTH, MESSAGE_ROWS = 4, 100, 16

local function is_lost(comment)
  return comment.anchor == "outdated" or comment.anchor == "ambiguous"
end

---@return string highlight
function M.colour(comment)
  if is_lost(comment) or comment.awaits_answer or comment.change == "nothing" and comment.status == "addressed" then
    return "ReviewDoubtful"
  end
  return comment.status == "addressed" and "ReviewAddressed" or "ReviewQueued"
end

---@param canvas review_lsp.Canvas
---@param comment table
---@return string[][][]
function M.rows_on(canvas, comment)
  local colour, width, limit = M.colour(comment), math.min(canvas.width, WIDTH), MESSAGE_ROWS
  local rows = {}
  local function add(body, highlight, room)
    for line in vim.gsplit(body, "\n") do
      local wrapped, whole = text.wrap(text.printable(line), width - 2, room, true)
      for _, row in ipairs(wrapped) do
        table.insert(rows, { { "│ ", colour }, { row, highlight } })
      end
      room = room - #wrapped
      if not whole then
        return table.insert(rows, { { "│ ", colour }, { "… :Review show", "ReviewDim" } })
      end
    end
  end

  local function author(message)
    return { message.author == "you" and tr("you") or text.one_line(message.author), "ReviewAuthor" }
  end

  table.insert(rows, { { "╭ ", colour }, author(comment), { " · " .. comment.label, colour } })
  if is_lost(comment) or comment.side == "old" then
    add("> " .. table.concat(comment.excerpt, "\n> "), "ReviewDim", math.max(EXCERPT_LINES, limit / 4))
  end
  add(comment.text, "Normal", limit)
  for _, reply in ipairs(comment.replies) do
    table.insert(rows, { { "├ ", colour }, author(reply) })
    add(reply.text, "Normal", limit)
  end
  for _, candidate in ipairs(comment.candidates) do
    add(("? %s:%d"):format(candidate.path, candidate.line), "ReviewDim", 1)
  end
  local hint = comment.status == "addressed" and ":Review evidence · resolve · resolveFix · reopen"
    or is_lost(comment) and ":Review move · resolve"
    or comment.awaits_answer and ":Review reply"
    or comment.can_queue and ":Review queueComment · reply · resolve"
  if hint then
    table.insert(rows, { { "╰ ", colour }, { hint, "ReviewDim" } })
  else
    rows[#rows][1] = { "╰ ", colour }
  end
  return rows
end

return M
