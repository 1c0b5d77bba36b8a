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

--- Whether what is drawn in the buffer now is before the person.
---@param buffer integer
---@return boolean
function M.is_visible(buffer)
  return state.has_focus and vim.fn.bufwinid(buffer) ~= -1
end

--- Call it once the buffer's file is drawn.
---@param buffer integer
function M.report(buffer)
  local client, file = server.client(), state.files[buffer]
  if client and M.is_visible(buffer) and shows_the_change(buffer, file) then
    ---@diagnostic disable-next-line: param-type-mismatch (the type lists only standard methods)
    client:notify("review-lsp/seen", { uri = file.uri, shown = file.shown })
  end
end

return M
