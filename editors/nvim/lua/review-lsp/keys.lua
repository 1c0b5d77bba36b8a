local M = {}

-- Each verb here has <Plug>(review-VERB). The key is mapped only on request.
local SUGGESTED = {
  next = "]r",
  prev = "[r",
  nextComment = "<Leader>r]",
  prevComment = "<Leader>r[",
  nextFinding = "<Leader>r}",
  prevFinding = "<Leader>r{",
  accept = "<Leader>ra",
  acceptFile = "<Leader>rA",
  acceptGroup = "<Leader>rg",
  group = "<Leader>rG",
  otherEnd = "<Leader>rj",
  reject = "<Leader>rx",
  rejectFile = "<Leader>rX",
  comment = "<Leader>rc",
  reply = "<Leader>rp",
  resolve = "<Leader>rv",
  resolveFix = "<Leader>rV",
  look = "<Leader>rl",
  patch = "<Leader>rD",
  reopen = "<Leader>ro",
  evidence = "<Leader>re",
  undo = "<Leader>ru",
  redo = "<Leader>rU",
  diff = "<Leader>rd",
  files = "<Leader>rf",
  comments = "<Leader>rC",
  findings = "<Leader>rF",
  show = "<Leader>rk",
  submit = "<Leader>rs",
  mode = "<Leader>rm",
  actions = "<Leader>rr",
}
local ON_SELECTION = { accept = true, reject = true, comment = true }
local COUNTED = { accept = true, reject = true }
local REPEATABLE =
  { accept = true, reject = true, acceptFile = true, acceptGroup = true, resolve = true, resolveFix = true }

local function plug(verb)
  return ("<Plug>(review-%s)"):format(verb)
end

local repeated ---@type string the verb that `.` runs

--- The 'operatorfunc': `.` repeats only what an operator did.
function M.run_repeated()
  vim.cmd.Review(COUNTED[repeated] and ("%s count=%d"):format(repeated, vim.v.count1) or repeated)
end

local function map_repeatable(verb)
  vim.keymap.set("n", plug(verb), function()
    repeated, vim.o.operatorfunc = verb, "v:lua.require'review-lsp.keys'.run_repeated"
    return "g@l"
  end, { expr = true })
end

function M.map_plugs()
  for verb in pairs(SUGGESTED) do
    if REPEATABLE[verb] then
      map_repeatable(verb)
    else
      vim.keymap.set("n", plug(verb), ("<Cmd>Review %s<CR>"):format(verb))
    end
    if ON_SELECTION[verb] then
      vim.keymap.set("x", plug(verb), (":Review %s<CR>"):format(verb), { silent = true })
    end
  end
end

--- Keys that the person has mapped are left alone.
function M.map_suggested()
  for verb, key in pairs(SUGGESTED) do
    for _, mode in ipairs(ON_SELECTION[verb] and { "n", "x" } or { "n" }) do
      if vim.fn.maparg(key, mode) == "" then
        vim.keymap.set(mode, key, plug(verb), { desc = "Review: " .. verb })
      end
    end
  end
end

return M
