local M = {}

local LINKS = {
  ReviewAddedSign = "Added",
  ReviewChangedSign = "Changed",
  ReviewRemovedSign = "Removed",
  ReviewDim = "Comment",
  ReviewQueued = "DiagnosticInfo",
  ReviewAddressed = "DiagnosticOk",
  ReviewDoubtful = "DiagnosticWarn",
  ReviewAuthor = "Title",
}

local function colour(group, part)
  return vim.api.nvim_get_hl(0, { name = group, link = false })[part]
end

--- A faint background in the colour of `group`. The theme's diff colours often replace the syntax colours.
local function tint(group)
  local ink, paper = colour(group, "fg") or 0x808080, colour("Normal", "bg")
  paper = paper or (vim.o.background == "dark" and 0x141414 or 0xffffff)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(paper / unit) % 256, math.floor(ink / unit) % 256
    mixed = mixed + math.floor(from + (to - from) * 0.13) * unit
  end
  return mixed
end

function M.define()
  for name, target in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = target, default = true })
  end
  vim.api.nvim_set_hl(0, "ReviewAdded", { bg = tint("Added"), default = true })
  local removed = { bg = tint("Removed"), fg = colour("Removed", "fg"), ctermfg = 9, default = true }
  vim.api.nvim_set_hl(0, "ReviewRemoved", removed)
end

return M
