-- Asking the server. One process serves every repository.

local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = { NAME = "review-lsp" }

local TIMEOUT = 30000

--- Neovim 0.12 decodes null as vim.NIL, which counts as true.
function M.without_nulls(value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = M.without_nulls(item)
    end
  end
  if value ~= vim.NIL then
    return value
  end
end

---@return vim.lsp.Client?
function M.client()
  return vim.iter(vim.lsp.get_clients({ name = M.NAME })):find(function(client)
    return not client:is_stopped()
  end)
end

function M.not_running()
  return tr("The review-lsp server does not answer. Try :Review restart, or :checkhealth review-lsp.")
end

--- Inside a task. A refusal ends the task.
---@param method string
---@param params table
function M.request(method, params)
  local client = M.client() or task.stop(M.not_running())
  local failure, result = task.await(function(resume)
    if not client:request(method, params, resume) then
      resume({ message = M.not_running() })
    end
  end)
  if failure then
    task.stop(failure.message)
  end
  return M.without_nulls(result)
end

--- For autocommands that must have the answer before they return.
---@param method string
---@param params table
---@return any result, string? refusal
function M.request_now(method, params)
  local client = M.client()
  local response = client and client:request_sync(method, params, TIMEOUT)
  if not response then
    return nil, M.not_running()
  end
  return M.without_nulls(response.result), response.err and response.err.message
end

--- As `request`, but keys wait for the answer too.
---@param method string
---@param params table
function M.request_blocking(method, params)
  local result, refusal = M.request_now(method, params)
  if refusal then
    task.stop(refusal)
  end
  return result
end

--- The method and parameters that run a command.
---@param verb string
---@param argument table
---@return string, table
function M.command(verb, argument)
  return "workspace/executeCommand", { command = "review-lsp." .. verb, arguments = { argument } }
end

return M
