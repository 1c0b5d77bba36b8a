-- The server's questions: an agent's permission requests, and confirmations.

local report = require("review-lsp.views.report")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr

local M = {}

--- Keys that are meant for the text must not answer a question such as "May the agent run this?".
local function wait_for_normal_mode()
  while vim.api.nvim_get_mode().mode ~= "n" do
    say(tr("The review is waiting for your answer. Press Esc."))
    task.await(function(resume)
      vim.api.nvim_create_autocmd("ModeChanged", { pattern = "*:n", once = true, callback = resume })
    end)
  end
end

--- The handler of `window/showMessageRequest`. Pickers cut a prompt to one line, so a longer one gets a window.
---@param params lsp.ShowMessageRequestParams
function M.ask(_, params)
  wait_for_normal_mode()
  local lines = vim.tbl_map(text.printable, vim.split(params.message, "\n", { trimempty = true }))
  local prompt, window = table.concat(lines, "\n"), nil
  local is_builtin = debug.getinfo(vim.ui.select, "S").source:find("vim/ui")
  if not is_builtin and (#lines > 1 or vim.api.nvim_strwidth(prompt) > vim.o.columns / 2) then
    prompt, window = lines[1], report.open("question", prompt)
  end
  local chosen = task.await(function(resume)
    local function title(action)
      return text.one_line(action.title)
    end
    vim.ui.select(params.actions, { prompt = prompt, format_item = title }, resume)
  end)
  if window then
    pcall(vim.api.nvim_win_close, window, false) -- the person may have closed it
  end
  return chosen or vim.NIL
end

return M
