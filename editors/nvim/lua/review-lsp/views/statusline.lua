local tr = require("review-lsp.language").tr

local M = {}

--- Holds no text of the repository's, so it needs no escaping.
---@param status table?
---@return string
function M.text(status)
  if not status then
    return ""
  elseif status.error then
    return tr("Review: failed, see :Review status")
  end
  local parts = {}
  local function add(shown, text)
    if shown then
      table.insert(parts, text)
    end
  end
  local left = status.hunks > 0 and tr("{count} unreviewed", { count = status.hunks }) or tr("all reviewed")
  add(status.mode, left)
  local queued = status.queued + status.rejections
  add(queued > 0, tr("{count} queued", { count = queued }))
  add(status.addressed > 0, tr("{count} addressed", { count = status.addressed }))
  add(status.outdated > 0, tr("{count} outdated", { count = status.outdated }))
  add(status.mode and status.new_findings > 0, tr("new findings: {count}", { count = status.new_findings }))
  add(#status.warnings > 0, tr("warnings: {count}", { count = #status.warnings }))
  local verified = status.verification
  if verified then
    add(
      true,
      verified.stale and tr("verification stale") or verified.passed and tr("verified") or tr("verification failed")
    )
  end
  add(vim.list_contains(status.running, "verify"), tr("verifying…"))
  add(#status.running > (vim.list_contains(status.running, "verify") and 1 or 0), tr("agent working…"))
  return table.concat(parts, " · ")
end

return M
