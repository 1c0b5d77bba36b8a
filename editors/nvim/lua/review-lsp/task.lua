-- Coroutines, so that "ask, wait, act" reads from top to bottom.

local say = require("review-lsp.views.message").say

local M = {}

--- End the task, with a sentence for the person unless they cancelled it themselves.
---@param message? string
---@return any never
function M.stop(message)
  return error({ refusal = message }, 0)
end

---@param work function
function M.run(work, ...)
  coroutine.wrap(function(...)
    local done, failure = xpcall(work, function(raised)
      return type(raised) == "table" and raised or { fault = debug.traceback(raised) }
    end, ...)
    if not done and failure.fault then
      vim.notify(failure.fault, vim.log.levels.ERROR)
    elseif not done and failure.refusal then
      say(failure.refusal, vim.log.levels.WARN)
    end
  end)(...)
end

--- Wait until `start` calls the function that it is given, and return that call's arguments.
---@param start fun(resume: function)
function M.await(start)
  local task = coroutine.running()
  start(vim.schedule_wrap(function(...)
    coroutine.resume(task, ...)
  end))
  return coroutine.yield()
end

---@generic T
---@param items T[]
---@param prompt string
---@param label fun(item: T): string
---@return T
function M.choose(items, prompt, label)
  local function one_line(item)
    return require("review-lsp.views.text").one_line(label(item))
  end
  return M.await(function(resume)
    vim.ui.select(items, { prompt = prompt, format_item = one_line }, resume)
  end) or M.stop()
end

return M
