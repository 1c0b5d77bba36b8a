local M = {}

---@param options? review_lsp.Options
function M.setup(options)
  require("review-lsp.options").set(options or {})
  require("review-lsp.events").listen()
  if require("review-lsp.options").get().keys then
    require("review-lsp.keys").map_suggested()
  end
end

--- The Status (see docs/protocol.md) of the current buffer's worktree.
---@return table?
function M.status()
  return require("review-lsp.state").status_here()
end

---@return string
function M.statusline()
  local status = M.status()
  return status and status.short or ""
end

return M
