-- Tells the server which changes the person typed, so that those are not up for review. In doubt, it says nothing.

local server = require("review-lsp.server")

local M = {}

---@class review_lsp.Typing
---@field since? integer the version at which the unbroken run of typed changes began
---@field last_foreign? integer the last undo number that may hold a change of another's; nil until it is looked up

local buffers = {} ---@type table<integer, review_lsp.Typing>

--- The key that Neovim is acting on, and the keys that it came to, which differ if it is mapped.
---@type { buffer: integer, version: integer, pressed: string, keys: string, in_doubt?: boolean }?
local stroke

--- Undo and redo may bring back what another wrote, and the command line may run anything.
---@param typing review_lsp.Typing
local function may_bring_foreign_text(typing, key)
  local mode = vim.api.nvim_get_mode().mode
  typing.last_foreign = typing.last_foreign or vim.fn.undotree().seq_last
  if mode == "c" then
    return not (vim.fn.getcmdtype() == ":" and vim.fn.getcmdline():find("^[%d,%%.$'<>]*s/"))
  elseif mode ~= "n" and not mode:find("^ni") then
    return false
  end
  if key == "u" or key == "<Undo>" then
    return vim.v.count > 1 or vim.fn.changenr() <= typing.last_foreign
  end
  return key == "<C-R>" and vim.fn.changenr() < typing.last_foreign or key == "U" or key == "-" or key == "+"
end

local function end_stroke()
  stroke = nil
end

local function on_key(key, typed)
  local buffer = vim.api.nvim_get_current_buf()
  if not buffers[buffer] then
    return end_stroke()
  end
  if typed ~= "" then
    stroke =
      { buffer = buffer, version = vim.lsp.util.buf_versions[buffer], pressed = vim.fn.keytrans(typed), keys = "" }
    vim.schedule(end_stroke)
  end
  if stroke then
    key = vim.fn.keytrans(key)
    stroke.keys = stroke.keys:sub(1, 100) .. key
    stroke.in_doubt = may_bring_foreign_text(buffers[buffer], key) or stroke.in_doubt
  end
end

--- Whether the key itself is making the change. Neovim's own mappings, and those that pair brackets, begin with it too.
local function is_typed(buffer)
  return stroke ~= nil
    and stroke.buffer == buffer
    and not stroke.in_doubt
    and vim.startswith(stroke.keys:gsub("^<C%-G>[uU]", ""), stroke.pressed)
    and vim.fn.state("x") == "" -- no autocommand is running
end

local function on_foreign_change(_, buffer)
  buffers[buffer] = {}
  if stroke and stroke.buffer == buffer then
    end_stroke()
  end
end

local function on_lines(_, buffer, version)
  local client, is_called_by_lua = server.client(), debug.getinfo(2) ~= nil
  if not (client and stroke) or is_called_by_lua or not is_typed(buffer) then
    return on_foreign_change(nil, buffer)
  end
  local typing = buffers[buffer]
  typing.since = typing.since or stroke.version
  -- Not `client:notify`, which would send each keystroke's change at once.
  ---@diagnostic disable-next-line: param-type-mismatch (the type lists only standard methods)
  client.rpc.notify("review-lsp/typed", { uri = vim.uri_from_bufnr(buffer), since = typing.since, version = version })
end

---@param buffer integer
function M.watch(buffer)
  if buffers[buffer] then
    return
  end
  buffers[buffer] = {}
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = on_lines,
    on_reload = on_foreign_change,
    on_detach = function()
      buffers[buffer] = nil
    end,
  })
  vim.on_key(on_key, vim.api.nvim_create_namespace("review-lsp.typing"))
  local group = vim.api.nvim_create_augroup("review-lsp.typing", {})
  vim.api.nvim_create_autocmd("SafeState", { group = group, callback = end_stroke })
end

return M
