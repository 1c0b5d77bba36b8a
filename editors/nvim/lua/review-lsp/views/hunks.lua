-- A file's hunks, drawn in its buffer. What a group explains is dimmed.

local Place = require("review-lsp.place")
local options = require("review-lsp.options")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr
local words = require("review-lsp.views.words")

local M = {}

-- A line's own highlight would cover that of its words, so lines are ranges too.
local LINE_PRIORITY, WORD_PRIORITY = 150, 151 -- above the syntax's

local function move_at(moves, side, line)
  return vim.iter(moves):find(function(move)
    return move.side == side and move.line <= line and line <= move.end_line
  end)
end

--- Code that moved away is one row.
---@param canvas review_lsp.Canvas
local function removed_rows(canvas, hunk, moves)
  local rows, limit, folded = {}, options.get().removed_lines, nil
  for index, line in ipairs(words.lines(hunk, "old")) do
    local move = move_at(moves, "old", line.number)
    if move and move ~= folded then
      table.insert(rows, { { "⋯ " .. move.title, "ReviewGroup" } })
    elseif not move then
      line = words.printable(line, vim.bo[canvas.buffer].tabstop)
      local wrapped, whole = text.wrap(line.text, canvas.width, limit - #rows)
      local offset = 0
      for _, row in ipairs(wrapped) do
        table.insert(rows, words.chunks(text.pad(row, vim.o.columns), offset, line.words, words.HIGHLIGHTS.old))
        offset = offset + #row
      end
      if not whole then
        local count = #hunk.removed - index + 1
        local rest = tr("… more removed lines: {count}. :Review diff shows them.", { count = count })
        table.insert(rows, { { rest, "ReviewRemovedSign" } })
        break
      end
    end
    folded = move
  end
  return rows
end

---@param canvas review_lsp.Canvas
local function draw_removed(canvas, hunk, first, moves)
  if #hunk.removed > 0 and canvas.side == "new" and not canvas.split and options.get().removed_lines > 0 then
    local above = hunk.new_lines > 0 or hunk.new_start < first
    canvas:add_rows(above and first or hunk.new_start, above, removed_rows(canvas, hunk, moves))
  end
end

---@param canvas review_lsp.Canvas
local function colour_lines(canvas, first, last, highlight)
  local count = vim.api.nvim_buf_line_count(canvas.buffer)
  if first <= math.min(last, count) then
    local details = { end_row = math.min(last, count), hl_group = highlight, hl_eol = true, priority = LINE_PRIORITY }
    vim.api.nvim_buf_set_extmark(canvas.buffer, canvas.NAMESPACE, first - 1, 0, details)
  end
end

--- Only where the buffer holds the hunk's line: a masked one counts its characters otherwise.
---@param canvas review_lsp.Canvas
local function colour_words(canvas, hunk, moves)
  local highlight = words.HIGHLIGHTS[canvas.side].word
  for _, line in ipairs(words.has_any(hunk) and words.lines(hunk, canvas.side) or {}) do
    local is_wanted = #line.words > 0 and not move_at(moves, canvas.side, line.number)
    if is_wanted and vim.api.nvim_buf_get_lines(canvas.buffer, line.number - 1, line.number, false)[1] == line.text then
      for _, word in ipairs(line.words) do
        local details = word[1] == word[2] and { virt_text = { { "▏", highlight } }, virt_text_pos = "inline" }
          or { end_col = word[2], hl_group = highlight, priority = WORD_PRIORITY }
        canvas:mark(line.number, details, word[1])
      end
    end
  end
end

---@param canvas review_lsp.Canvas
local function draw_sign(canvas, hunk, first, last)
  local old, is_text = canvas.side == "old", hunk.kind == "text"
  local sign = { "▌", "ReviewChangedSign" }
  if is_text and hunk.new_lines == 0 then
    sign = { old and "▌" or hunk.new_start < first and "▔" or "▁", "ReviewRemovedSign" }
  elseif is_text and hunk.old_lines == 0 then
    sign = { old and "▁" or "▌", "ReviewAddedSign" }
  end
  canvas:mark(first, {
    end_row = last - 1,
    sign_text = hunk.group and "┆" or sign[1],
    sign_hl_group = hunk.group and "ReviewDim" or sign[2],
    priority = options.get().sign_priority,
  })
end

---@param canvas review_lsp.Canvas
local function draw_label(canvas, hunk, first)
  local label = hunk.label
  if hunk.kind == "link" or hunk.kind == "submodule" then -- no buffer holds what these point to
    label = ("%s: %s → %s"):format(label, hunk.removed[1] or "∅", hunk.added[1] or "∅")
  end
  if not label:find("^%+%d+ %-%d+$") then -- the size alone is plain to see
    canvas:mark(first, { virt_text = { { " " .. text.one_line(label), "ReviewChangedSign" } } })
  end
end

--- The hunk's lines on this side, but for those of moved code.
---@param canvas review_lsp.Canvas
local function colour_hunk(canvas, hunk, first, last, moves)
  local highlight = hunk.group and "ReviewExplained" or words.HIGHLIGHTS[canvas.side].line
  local from = first
  for line = first, last + 1 do
    if line > last or move_at(moves, canvas.side, line) then
      colour_lines(canvas, from, line - 1, highlight)
      from = line + 1
    end
  end
  colour_words(canvas, hunk, moves)
end

--- Dimmed, but for what differs from its other end.
---@param canvas review_lsp.Canvas
local function draw_move(canvas, move)
  canvas:add_rows(move.line, true, { { { "⋯ " .. move.title, "ReviewGroup" } } })
  local from = move.line
  for _, hunk in ipairs(move.differs) do
    local start, count = hunk[canvas.side .. "_start"], hunk[canvas.side .. "_lines"]
    local first = count > 0 and start or start + 1
    colour_lines(canvas, from, first - 1, "ReviewExplained")
    colour_hunk(canvas, hunk, first, first + count - 1, {})
    draw_removed(canvas, hunk, start, {})
    from = first + count
  end
  colour_lines(canvas, from, move.end_line, "ReviewExplained")
end

--- What changed in the unreviewed lines after the person saw them.
---@param canvas review_lsp.Canvas
local function draw_since_look(canvas, hunk, file)
  local first = hunk.new_start + (hunk.new_lines == 0 and 1 or 0)
  local is_drawn = vim.iter(file.hunks):any(function(each)
    return each.new_start == hunk.new_start and vim.deep_equal(each.removed, hunk.removed)
  end)
  if #hunk.removed > 0 and not is_drawn then
    canvas:add_rows(first, true, { { { "◆ " .. tr("Since you last looked"), "ReviewSinceLook" } } })
    draw_removed(canvas, hunk, first, {})
    colour_words(canvas, hunk, {})
  end
  if hunk.new_lines > 0 then
    local sign = { sign_text = "◆", sign_hl_group = "ReviewSinceLook", priority = options.get().sign_priority + 1 }
    canvas:mark(first, vim.tbl_extend("error", sign, { end_row = first + hunk.new_lines - 2 }))
  end
end

--- A group has its title and its removed lines at its first hunk alone.
---@param canvas review_lsp.Canvas
---@param file table
function M.draw(canvas, file)
  local unnamed = {}
  for _, group in ipairs(file.groups) do
    unnamed[group.id] = group
  end
  for _, hunk in ipairs(file.hunks) do
    local first, last = Place.lines_of(hunk, canvas.side)
    ---@cast first integer
    local group = unnamed[hunk.group]
    draw_sign(canvas, hunk, first, last)
    draw_label(canvas, hunk, first)
    if group and group.kind ~= "move" then
      canvas:add_rows(first, true, { { { "⋯ " .. text.one_line(group.title), "ReviewGroup" } } })
      unnamed[group.id] = nil
    end
    if hunk.kind == "text" and (group or not hunk.group) then
      draw_removed(canvas, hunk, first, file.moves)
    end
    if hunk.kind == "text" and hunk[canvas.side .. "_lines"] > 0 and not canvas.split then
      colour_hunk(canvas, hunk, first, last, file.moves)
    end
  end
  for _, part in ipairs(canvas.side == "new" and file.parts or {}) do
    local size = ("+%d"):format(part.end_line - part.line + 1)
    canvas:mark(part.line, { virt_text = { { vim.trim(size .. " " .. text.one_line(part.name)), "ReviewDim" } } })
  end
  for _, hunk in ipairs(canvas.side == "new" and not canvas.split and file.since_look or {}) do
    draw_since_look(canvas, hunk, file)
  end
  for _, move in ipairs(canvas.split and {} or file.moves) do
    if move.side == canvas.side then
      draw_move(canvas, move)
    end
  end
end

return M
