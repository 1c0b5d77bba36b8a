-- Going to a hunk, comment or finding, in whichever file it is.

local Place = require("review-lsp.place")
local server = require("review-lsp.server")
local sides = require("review-lsp.views.sides")
local split = require("review-lsp.views.split")
local say = require("review-lsp.views.message").say
local state = require("review-lsp.state")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

local function shows_code(window)
  return vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ""
end

--- Inside a task. With `side = "old"`, the line counts in the baseline, which opens instead of the file.
---@param target { uri: string, line: integer, side?: string }
function M.go(target)
  split.leave_baseline()
  if not shows_code(0) then
    vim.api.nvim_set_current_win(vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(shows_code) or 0)
  end
  vim.cmd("normal! m'")
  local path = vim.uri_to_fname(target.uri)
  local buffer = vim.fn.bufadd(target.side == "old" and sides.name(path, "baseline") or sides.name_to_open(path))
  if buffer ~= vim.api.nvim_get_current_buf() then
    local opened, failure = pcall(vim.api.nvim_command, "buffer " .. buffer)
    if not opened then
      task.stop(tostring(failure))
    end
    vim.bo.buflisted = not sides.parse(vim.api.nvim_buf_get_name(buffer))
    require("review-lsp.connection").attach(buffer) -- before any verdict that was typed ahead
  end
  vim.fn.cursor(math.min(target.line, vim.fn.line("$")), 1)
  vim.cmd("normal! ^zvzz")
end

--- Inside a task.
local function find(kind, extra)
  split.leave_baseline()
  local place = Place.here()
  local drawn = (state.statuses[place.root] or {}).on_disk -- or else we land in a copy, which counts its own lines
  local uri = not place.rows and place.uri or place.worktree
  local params = { uri = uri, line = place.first, kind = kind, drawn = drawn }
  return server.request_blocking("review-lsp/next", vim.tbl_extend("force", params, extra))
end

--- Blocks, so that the keys typed next act where it lands.
---@param kind "hunk"|"comment"|"finding"
---@param backward boolean
---@param count integer
function M.step(kind, backward, count)
  local target = find(kind, { backward = backward })
  if not target then
    local none = { hunk = tr("Nothing left to review"), comment = tr("No comments"), finding = tr("No findings") }
    local explanation = kind == "hunk" and (state.status_here() or {}).explanation or {}
    return say(table.concat({ none[kind], unpack(explanation) }, " · "))
  end
  M.go(target)
  local left = (count - 1) % target.count
  if left > 0 then
    return M.step(kind, backward, left)
  end
  local position = {
    hunk = tr("Hunk {index} of {count}", target),
    comment = tr("Comment {index} of {count}", target),
    finding = tr("Finding {index} of {count}", target),
  }
  vim.api.nvim_echo({ { position[kind] } }, false, {})
end

--- After a verdict on `hunk` or, with none, on the whole file.
---@param place review_lsp.Place
---@param hunk? { line: integer, id?: string }
function M.advance(place, hunk)
  if place.rows or not require("review-lsp.options").get().advance then
    return
  end
  -- Not from the cursor: rejecting added lines can leave it past the next hunk.
  local line = hunk and hunk.line or 2 ^ 31 - 1
  local target = find("hunk", { line = line, inclusive = true })
  if target and hunk and target.id == hunk.id then -- rejected on disk, and the buffer is not reloaded yet
    target = find("hunk", { line = line })
  end
  if target then
    M.go(target)
  end
end

return M
