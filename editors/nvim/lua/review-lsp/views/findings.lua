-- Findings are diagnostics. The server publishes those of files; those of views/sides.lua are set here.

local Place = require("review-lsp.place")

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("review-lsp.findings")

--- Neovim's default is a sign with no words.
---@param namespace integer
function M.make_readable(namespace)
  local shown = vim.diagnostic.config() or {}
  if not shown.virtual_text and not shown.virtual_lines then
    local function title(diagnostic)
      return diagnostic.message:match("[^\n]*")
    end
    vim.diagnostic.config({ virtual_text = { format = title }, underline = false }, namespace)
  end
end

---@param buffer integer
---@param side "new"|"old"
---@param findings table[]
function M.draw(buffer, side, findings)
  local diagnostics = {}
  for _, finding in ipairs(findings) do
    local first, last = Place.lines_of(finding, side)
    if first then
      table.insert(diagnostics, {
        lnum = first - 1,
        end_lnum = last - 1,
        col = 0,
        severity = finding.level,
        message = finding.message,
        source = "review-lsp",
        code = finding.id,
      })
    end
  end
  M.make_readable(NAMESPACE)
  vim.diagnostic.set(NAMESPACE, buffer, diagnostics)
end

return M
