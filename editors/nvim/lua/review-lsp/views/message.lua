-- Telling the person something, without the "Press ENTER" prompt: that would hold up the editor in mid-keystroke.

local hints = require("review-lsp.views.hints")
local text = require("review-lsp.views.text")

local M = {}

local READING_TIME = 2000 -- milliseconds for which keys do not close a message

local window ---@type integer?

local function close()
  if window and vim.api.nvim_win_is_valid(window) then
    pcall(vim.api.nvim_win_close, window, true)
  end
  window = nil
end

local function float(lines, level)
  local width, rows = math.min(vim.o.columns - 4, 90), {}
  for _, line in ipairs(lines) do
    vim.list_extend(rows, (text.wrap(line, width, vim.o.lines, true)))
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, rows)
  vim.bo[buffer].bufhidden = "wipe"
  local opened = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = vim.iter(rows):map(vim.api.nvim_strwidth):fold(1, math.max),
    height = math.min(#rows, vim.o.lines - 4),
    style = "minimal",
    border = "rounded",
    focusable = false,
    noautocmd = true,
  })
  vim.wo[opened].winhighlight = level == vim.log.levels.WARN and "FloatBorder:WarningMsg" or ""
  vim.wo[opened].diff, vim.wo[opened].scrollbind, vim.wo[opened].cursorbind = false, false, false
  window = opened
  local since, listener = vim.uv.now(), vim.api.nvim_create_namespace("review-lsp.message")
  vim.on_key(function(_, typed)
    if typed ~= "" and vim.uv.now() - since > READING_TIME then
      vim.on_key(nil, listener)
      vim.schedule(function()
        if window == opened then
          close()
        end
      end)
    end
  end, listener)
end

---@param message string
---@param level? integer
---@param lasting? boolean whether it must outlast the next message
function M.say(message, level, lasting)
  if message == "" then
    return
  end
  local lines = vim.tbl_map(text.printable, vim.split(hints.with_verbs(message), "\n"))
  local typing = vim.api.nvim_get_mode().mode ~= "n" -- the mode's name would cover it
  local fits = not (typing or lasting) and #lines == 1 and vim.api.nvim_strwidth(lines[1]) < vim.v.echospace
  local is_builtin = debug.getinfo(vim.notify, "S").source:find("vim/_")
  if not fits and is_builtin and #vim.api.nvim_list_uis() > 0 then
    close()
    if pcall(float, lines, level) then
      return
    end
  end
  vim.notify(table.concat(lines, "\n"), level or vim.log.levels.INFO, { title = "Review" })
end

return M
