-- The server's questions: an agent's permission requests, and confirmations.

local report = require("review-lsp.views.report")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

---@class review_lsp.OpenQuestion
---@field is_withdrawn? boolean
---@field dismiss? function takes its prompt off the screen

local open = {} ---@type table<string, review_lsp.OpenQuestion> by the request's id

--- Keys that are meant for the text must not answer a question such as "May the agent run this?".
local function wait_for_normal_mode(question)
  while vim.api.nvim_get_mode().mode ~= "n" and not question.is_withdrawn do
    say(tr("The review is waiting for your answer. Press Esc."))
    task.await(function(resume)
      vim.api.nvim_create_autocmd("ModeChanged", { pattern = "*:n", once = true, callback = resume })
    end)
  end
end

--- `vim.ui.select` cannot be cancelled. But Neovim's own prompt ends on Esc, and a picker when its window closes.
---@param windows integer[] those that were there before it
local function dismiss_prompt(is_builtin, windows)
  if is_builtin then
    return vim.api.nvim_input("<Esc>")
  end
  local window = vim.api.nvim_get_current_win()
  if not vim.list_contains(windows, window) and vim.fn.win_gettype(window) == "popup" then
    vim.cmd.stopinsert()
    vim.api.nvim_win_close(window, true)
  end
end

--- Pickers cut a prompt to one line, so a longer one gets a window.
---@param question review_lsp.OpenQuestion
---@return lsp.MessageActionItem?
local function choose(question, params)
  local lines = vim.tbl_map(text.printable, vim.split(params.message, "\n", { trimempty = true }))
  local prompt, window = table.concat(lines, "\n"), nil
  local is_builtin = debug.getinfo(vim.ui.select, "S").source:find("vim/ui")
  if not is_builtin and (#lines > 1 or vim.api.nvim_strwidth(prompt) > vim.o.columns / 2) then
    prompt, window = lines[1], report.open("question", prompt)
  end
  local windows = vim.api.nvim_list_wins()
  local chosen = task.await(function(resume)
    local function answer(action)
      if question.dismiss then
        question.dismiss = nil
        resume(action)
      end
    end
    local function title(action)
      return text.one_line(action.title)
    end
    function question.dismiss()
      answer(nil)
      dismiss_prompt(is_builtin, windows)
    end
    vim.ui.select(params.actions, { prompt = prompt, format_item = title }, answer)
  end)
  if window then
    pcall(vim.api.nvim_win_close, window, false) -- the person may have closed it
  end
  return chosen
end

--- The handler of `window/showMessageRequest`.
---@param params lsp.ShowMessageRequestParams|{ id: string }
function M.ask(_, params)
  local question = {}
  open[params.id] = question
  wait_for_normal_mode(question)
  local chosen = not question.is_withdrawn and choose(question, params)
  open[params.id] = nil
  return chosen or vim.NIL
end

--- The turn was stopped, or its question was answered elsewhere.
---@param params lsp.CancelParams
function M.withdraw(params)
  local question = open[params.id]
  if question then
    question.is_withdrawn = true
    if question.dismiss then
      question.dismiss()
    end
  end
end

return M
