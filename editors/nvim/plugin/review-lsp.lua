if vim.g.loaded_review_lsp then
  return
end
vim.g.loaded_review_lsp = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("review-lsp needs Neovim 0.11 or newer.", vim.log.levels.WARN)
  return
end

require("review-lsp.events").listen()
