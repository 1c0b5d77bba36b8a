-- What the server last said.

local M = {
  statuses = {}, ---@type table<string, table> Status by worktree root
  files = {}, ---@type table<integer, table> FileState by buffer, as drawn
  rows = {}, ---@type table<integer, review_lsp.ViewRow[]> by buffer, for the view of changes
  has_focus = true, -- whether the person is in Neovim, as far as the terminal says
  agent = nil, ---@type string? chosen for this session
}

--- The root of the worktree that holds `path`. Git's own files, and buffers named by a URL or not at all, are in none.
---@param path string
---@return string?
function M.root_of(path)
  if path ~= "" and not path:find("^%a[%w+.-]*://") and not vim.fs.normalize(path):find("/%.git/") then
    local root = vim.fs.root(path, ".git")
    return root and vim.uv.fs_realpath(root)
  end
end

--- Statuslines call this at each redraw, so it does not look at the disk.
---@param path string
---@return table?
function M.status_of(path)
  for parent in vim.fs.parents(path) do
    if M.statuses[parent] then
      return M.statuses[parent]
    end
  end
end

---@return table?
function M.status_here()
  local root = vim.tbl_get(M.files, vim.api.nvim_get_current_buf(), "root") or vim.b.review_lsp_root
  return root and M.statuses[root] or M.status_of(vim.fn.getcwd() .. "/.")
end

return M
