-- The server words its messages for every front end, and some name a terminal command. Name the verb instead.

local M = {}

--- The first pattern that matches all of a command counts. A command that no verb stands in for stays as it is.
local VERBS = {
  { "batch show (b%x+)", "Review changes turn:%1" },
  { "batch show", "Review turn" },
  { "batch list", "Review batches" },
  { "batch settle", "Review settle" },
  { "batch release (%w+)", "Review release %1" },
  { "comment list", "Review comments" },
  { "finding list", "Review findings" },
  { "diff", "Review patch" },
  { "undo %-%-skip", "Review! undo" },
  { "submit %-%-print", "Review prompt" },
  { "submit %-%-new", "Review submit fresh=yes" },
  { "ignores %-%-accept", "Review ignores accept" },
  { "sync %-%-yes", "Review sync" },
  { "(scope %S+)", "Review %1" },
  { "(preview URL)", "Review %1" },
}
for _, verb in ipairs({ "check", "ignores", "log", "scope", "status", "step", "submit", "tour" }) do
  table.insert(VERBS, { verb, "Review " .. verb })
end

local function verb_for(command)
  for _, entry in ipairs(VERBS) do
    local verb, count = command:gsub("^" .. entry[1] .. "$", entry[2])
    if count > 0 then
      return "`:" .. verb .. "`"
    end
  end
end

---@param message string
---@return string
function M.with_verbs(message)
  return (message:gsub("`review%-lsp ([^`]+)`", verb_for))
end

return M
