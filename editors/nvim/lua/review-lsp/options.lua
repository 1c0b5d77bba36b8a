local M = {}

---@class review_lsp.Options
---@field cmd? string[]
---@field settings? table
---@field keys? boolean
---@field advance? boolean
---@field removed_lines? integer
---@field output? boolean
---@field sign_priority? integer

local DEFAULTS = {
  settings = {},
  keys = false,
  advance = true,
  removed_lines = 20,
  output = true,
  sign_priority = 7, -- above gitsigns (6) and below diagnostics (10)
}

local current = vim.deepcopy(DEFAULTS)

---@param options review_lsp.Options
function M.set(options)
  for name, value in pairs(options) do
    local expected = name == "cmd" and "table" or type(DEFAULTS[name])
    if expected == "nil" then
      error(("review-lsp has no option `%s`. See :help review-lsp-options."):format(name), 0)
    elseif type(value) ~= expected then
      error(("review-lsp's option `%s` must be a %s. See :help review-lsp-options."):format(name, expected), 0)
    end
  end
  current = vim.tbl_extend("force", DEFAULTS, options)
end

function M.get()
  return current
end

--- The option, else the server that ran `review-lsp setup nvim`, else the one on PATH.
---@return string[]
function M.server_command()
  if current.cmd then
    return current.cmd
  end
  local receipt = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":h:h:h") .. "/server.json"
  local installed = vim.uv.fs_stat(receipt) and vim.json.decode(vim.fn.readblob(receipt))
  return installed and vim.fn.executable(installed[1]) == 1 and installed or { "review-lsp", "server" }
end

return M
