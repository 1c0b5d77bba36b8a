-- Messages in the person's language. The server sends its gettext catalogue, which holds ours too.

local M = { catalogue = {} }

---@param message string
---@param fields? table<string, string|number> what `{name}` stands for
---@return string
function M.tr(message, fields)
  return ((M.catalogue[message] or message):gsub("{([%w_]+)}", fields or {}))
end

return M
