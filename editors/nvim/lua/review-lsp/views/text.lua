-- Fitting untrusted text on the screen. Virtual lines do not wrap, and what is cut off is not reviewed.

local M = {}

local width_of = vim.api.nvim_strwidth

--- With tabs expanded and control characters spelled out.
---@param line string
---@param tabstop? integer
---@return string
function M.printable(line, tabstop)
  if not line:find("[^ -~]") then
    return line
  end
  tabstop = tabstop or 4
  local shown = {}
  for piece, tab in line:gsub("%z", "^@"):gmatch("([^\t]*)(\t?)") do
    piece = piece:find("[^ -~]") and vim.fn.strtrans(piece) or piece
    table.insert(shown, tab == "" and piece or piece .. (" "):rep(tabstop - width_of(piece) % tabstop))
  end
  return table.concat(shown)
end

---@param text string
---@return string
function M.one_line(text)
  return M.printable((text:gsub("%s*\n%s*", " ")))
end

--- A printable line as at most `limit` rows of `width` cells, and whether that was all of it.
---@param line string
---@param width integer
---@param limit integer
---@param at_words? boolean
---@return string[], boolean
function M.wrap(line, width, limit, at_words)
  local rows = {}
  while #rows < limit do
    if #line <= width then
      table.insert(rows, line)
      return rows, true
    end
    local row = vim.fn.matchstr(line:sub(1, width * 16), ([[^.*\%%<%dv]]):format(width + 2))
    if #row == #line then
      table.insert(rows, line)
      return rows, true
    end
    row = at_words and row:match("^(.*%S.*%s)") or row
    table.insert(rows, row)
    line = line:sub(#row + 1)
  end
  return rows, false
end

---@param text string
---@param width integer
---@return string
function M.pad(text, width)
  return text .. (" "):rep(width - width_of(text))
end

return M
