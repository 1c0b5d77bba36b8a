-- A floating window to type several lines in. It closes only once the text is stored, or given up.

local say = require("review-lsp.views.message").say
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("review-lsp.input")
local ROWS, WIDTH = 4, 80

---@class review_lsp.Question
---@field title string
---@field text? string
---@field lines? integer[] the first and last line that it is about
---@field above? string[][][] rows of chunks to read first
---@field optional? boolean whether no text is an answer
---@field save fun(text: string): string? returns why the text was not taken

function M.width()
  return math.min(WIDTH, vim.o.columns - 4)
end

local function rows_above(question)
  local rows, room = question.above or {}, math.max(4, vim.o.lines - ROWS - 8)
  if #rows > room then
    local more = { { tr("… and more: :Review queue lists all."), "ReviewDim" } }
    rows = vim.list_extend(vim.list_slice(rows, 1, room - 4), { more, unpack(rows, #rows - 2) })
  end
  return vim.tbl_map(function(row)
    local left = M.width()
    return vim.tbl_map(function(chunk)
      local shown, whole = text.wrap(text.one_line(chunk[1]), math.max(left - 1, 1), 1)
      left = left - vim.api.nvim_strwidth(shown[1])
      return { shown[1] .. (whole and "" or "…"), chunk[2] }
    end, row)
  end, rows)
end

--- Below the lines in question or, for want of room, above them.
local function open_window(buffer, question, height)
  if question.lines and vim.fn.winheight(0) - vim.fn.winline() < height + 4 then
    vim.cmd("normal! zz")
  end
  local info = vim.fn.getwininfo(vim.api.nvim_get_current_win())[1]
  local first, last = unpack(question.lines or { vim.fn.line("."), vim.fn.line(".") })
  local top = vim.fn.screenpos(0, math.max(info.topline, math.min(first, info.botline)), 1).row
  local bottom = vim.fn.screenpos(0, math.max(info.topline, math.min(last, info.botline)), 1).row
  local below = vim.o.lines - bottom > height + 3 or top <= height + 2
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    anchor = below and "NW" or "SW",
    row = below and bottom or top - 1,
    col = info.wincol - 1 + info.textoff,
    width = M.width(),
    height = height,
    style = "minimal",
    border = "rounded",
    title = " " .. text.one_line(question.title) .. " ",
    footer = { { " " .. tr("Ctrl-S or :w confirms · Esc q cancels") .. " ", "ReviewDim" } },
    footer_pos = "right",
  })
  local options = vim.wo[window][0]
  options.wrap, options.linebreak, options.diff, options.scrollbind, options.cursorbind =
    true, true, false, false, false
  return window
end

---@param question review_lsp.Question
function M.open(question)
  require("review-lsp.views.highlights").define()
  local buffer = vim.api.nvim_create_buf(false, true)
  local lines, above = vim.split(question.text or "", "\n"), rows_above(question)
  vim.api.nvim_buf_set_name(buffer, "review-lsp://input/" .. buffer)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  local options = vim.bo[buffer]
  options.buftype, options.bufhidden, options.modeline, options.modified = "acwrite", "wipe", false, false
  local origin = vim.api.nvim_get_current_win()
  local window = open_window(buffer, question, #above + math.max(ROWS - #above, 2, math.min(#lines + 1, 15)))
  options.filetype = "markdown"
  if #above > 0 then
    local details = { virt_lines = above, virt_lines_above = true, right_gravity = false }
    vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, 0, 0, details)
    vim.fn.winrestview({ topfill = #above })
  end

  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.cmd.stopinsert()
      vim.api.nvim_win_close(window, true)
      pcall(vim.api.nvim_set_current_win, origin)
    end
  end
  local stored = false
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buffer,
    callback = function()
      if stored then
        return
      end
      local typed = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
      stored = true -- already, so that a second key press while waiting does not store it twice
      local refusal = (question.optional or vim.trim(typed) ~= "") and question.save(typed)
      if refusal then
        stored = false
        return say(refusal, vim.log.levels.WARN)
      end
      options.modified = false
      vim.schedule(close)
    end,
  })
  vim.keymap.set({ "n", "i" }, "<C-s>", "<Esc><Cmd>write<CR>", { buffer = buffer })
  vim.keymap.set("n", "<CR>", "<Cmd>write<CR>", { buffer = buffer })
  vim.keymap.set("n", "q", function()
    if not options.modified or vim.fn.confirm(tr("Discard this text?"), tr("&Discard\n&Keep"), 2) == 1 then
      close()
    end
  end, { buffer = buffer, nowait = true })
  if not question.text then
    vim.cmd.startinsert()
  end
end

return M
