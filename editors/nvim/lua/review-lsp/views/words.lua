-- The changed words of a hunk's lines.

local text = require("review-lsp.views.text")

local M = {}

M.HIGHLIGHTS = {
  new = { line = "ReviewAdded", word = "ReviewAddedWord" },
  old = { line = "ReviewRemoved", word = "ReviewRemovedWord" },
}

---@class review_lsp.Line
---@field number? integer on its side
---@field text string
---@field words integer[][] where each changed word starts and ends, in bytes from zero

---@param line string
---@param changed integer[][] in characters
---@return review_lsp.Line
function M.line(line, changed)
  local function byte(character)
    return vim.str_byteindex(line, "utf-32", character, false)
  end
  local words = vim.tbl_map(function(word)
    return { byte(word[1]), byte(word[2]) }
  end, line ~= "" and changed or {})
  return { text = line, words = words }
end

--- Where a hunk only adds or only removes, no word stands out from the rest.
---@param hunk table
---@return boolean
function M.has_any(hunk)
  return #hunk.changed > 0 and #hunk.removed > 0 and #hunk.added > 0
end

---@param hunk table
---@param side "new"|"old"
---@return review_lsp.Line[]
function M.lines(hunk, side)
  local changed, lines = vim.defaulttable(), {}
  for _, mark in ipairs(M.has_any(hunk) and hunk.changed or {}) do
    table.insert(changed[mark.side][mark.line], { mark.start, mark["end"] })
  end
  for index, line in ipairs(side == "old" and hunk.removed or hunk.added) do
    local number = hunk[side .. "_start"] + index - 1
    lines[index] = M.line(line, changed[side][number])
    lines[index].number = number
  end
  return lines
end

--- With tabs expanded and control characters spelled out. A bar stands for a change that cannot be seen.
---@param line review_lsp.Line
---@param tabstop? integer
---@return review_lsp.Line
function M.printable(line, tabstop)
  local shown, words, done = "", {}, 0
  for _, word in ipairs(line.words) do
    shown = text.printable(shown .. line.text:sub(done + 1, word[1]), tabstop)
    local start = #shown
    shown = text.printable(shown .. (word[1] == word[2] and "▏" or line.text:sub(word[1] + 1, word[2])), tabstop)
    table.insert(words, { start, #shown })
    done = word[2]
  end
  return { number = line.number, text = text.printable(shown .. line.text:sub(done + 1), tabstop), words = words }
end

--- One row of a wrapped line, which starts at byte `offset` of it, as [text, highlight] chunks.
---@param row string
---@param offset integer
---@param words integer[][]
---@param highlights { line: string, word: string }
---@return string[][]
function M.chunks(row, offset, words, highlights)
  local chunks, done = {}, 0
  for _, word in ipairs(words) do
    local start, stop = math.max(word[1] - offset, 0), math.min(word[2] - offset, #row)
    if start < stop then
      table.insert(chunks, { row:sub(done + 1, start), highlights.line })
      table.insert(chunks, { row:sub(start + 1, stop), highlights.word })
      done = stop
    end
  end
  table.insert(chunks, { row:sub(done + 1), highlights.line })
  return chunks
end

return M
