-- Tells the server what the person has before them. Only that counts for `approve`.

local server = require("review-lsp.server")
local sides = require("review-lsp.views.sides")
local state = require("review-lsp.state")

local M = {}

--- Whether the buffer's text is the one under review. A baseline is that only for a deleted file.
local function shows_the_change(buffer, file)
  local _, side = sides.parse(vim.api.nvim_buf_get_name(buffer))
  if side then
    return side == "current" or file.status == "deleted"
  end
  return file.on_disk
end

--- Call it once `file` is drawn in `buffer`.
---@param buffer integer
---@param file { uri: string, shown: string }
function M.report(buffer, file)
  local client = server.client()
  if client and state.has_focus and vim.fn.bufwinid(buffer) ~= -1 then
    ---@diagnostic disable-next-line: param-type-mismatch (the type lists only standard methods)
    client:notify("review-lsp/seen", { uri = file.uri, shown = file.shown })
  end
end

---@param buffer integer
function M.report_file(buffer)
  local file = state.files[buffer]
  if shows_the_change(buffer, file) then
    M.report(buffer, file)
  end
end

return M
