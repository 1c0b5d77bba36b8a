local M = {}

local LINKS = {
  ReviewAddedSign = "Added",
  ReviewChangedSign = "Changed",
  ReviewRemovedSign = "Removed",
  ReviewDim = "Comment",
  ReviewSinceLook = "DiagnosticWarn",
  ReviewGroup = "Special",
  ReviewQueued = "DiagnosticInfo",
  ReviewAddressed = "DiagnosticOk",
  ReviewDoubtful = "DiagnosticWarn",
  ReviewAuthor = "Title",
}

local function colour(group, part)
  return vim.api.nvim_get_hl(0, { name = group, link = false })[part]
end

--- A faint background in the colour of `group`. The theme's diff colours often replace the syntax colours.
local function tint(group, strength)
  local ink, paper = colour(group, "fg") or 0x808080, colour("Normal", "bg")
  paper = paper or (vim.o.background == "dark" and 0x141414 or 0xffffff)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(paper / unit) % 256, math.floor(ink / unit) % 256
    mixed = mixed + math.floor(from + (to - from) * strength) * unit
  end
  return mixed
end

function M.define()
  for name, target in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = target, default = true })
  end
  local red = colour("Removed", "fg")
  for name, look in pairs({
    ReviewAdded = { bg = tint("Added", 0.13) },
    ReviewRemoved = { bg = tint("Removed", 0.13), fg = red, ctermfg = 9 },
    ReviewAddedWord = { bg = tint("Added", 0.35), cterm = { underline = true } },
    ReviewRemovedWord = { bg = tint("Removed", 0.35), fg = red, ctermfg = 9, cterm = { underline = true } },
    ReviewExplained = { fg = colour("Comment", "fg"), ctermfg = 8 },
  }) do
    look.default = true
    vim.api.nvim_set_hl(0, name, look)
  end
end

return M
