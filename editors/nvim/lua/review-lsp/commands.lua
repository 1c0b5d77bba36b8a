-- Running the server's commands, whether :Review or a code action asked: get the text that one lacks, show its result.

local Place = require("review-lsp.place")
local changes = require("review-lsp.views.changes")
local input = require("review-lsp.views.input")
local navigation = require("review-lsp.navigation")
local report = require("review-lsp.views.report")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

local SYNTAXES = { diff = "diff", md = "markdown" }
-- Keys wait for these, so that the next one acts where the cursor lands.
local BLOCKING =
  { "accept", "reject", "acceptFile", "rejectFile", "acceptShown", "rejectShown", "resolveFix", "undo", "redo" }
local TEXT_FIELDS = { reject = "reason", rejectShown = "reason", reopen = "reason", commit = "message" }
local FOR_AGENT = { submit = true, check = true, explain = true, tour = true }

local function show(verb, argument, result)
  if not result then
    return
  end
  if result.text and result.text ~= "" then
    local root = argument.uri and state.root_of(vim.uri_to_fname(argument.uri))
    report.open(verb, result.text, SYNTAXES[result.format], root)
  end
  if vim.list_contains(BLOCKING, verb) then
    task.run(changes.reload)
  end
  if result.uri then -- a pull request or a branch has a worktree of its own
    task.run(require("review-lsp.views.lists").open_worktree, vim.uri_to_fname(result.uri))
  end
  if result.location then
    task.run(navigation.go, result.location)
  end
  local lines = { result.message, unpack(result.notes or {}) }
  say(table.concat(lines, "\n"), #lines > 1 and vim.log.levels.WARN or nil)
end

---@param kind "comments"|"findings"
local function find(kind, argument)
  return vim.iter(server.request("review-lsp/" .. kind, { uri = argument.uri })[kind]):find(function(item)
    return item.id == argument.id
  end) or {}
end

---@return integer[]?
local function lines_of(range)
  return range and { range.start.line + 1, range["end"].line + (range["end"].character > 0 and 1 or 0) }
end

local function comment_title(argument)
  local path = argument.uri and vim.uri_to_fname(argument.uri)
  if not path or vim.fn.isdirectory(path) == 1 then
    return tr("Comment on the review")
  end
  local place, lines = vim.fs.basename(path), lines_of(argument.range)
  if lines then
    local first, last = unpack(lines)
    place = ("%s:%d%s"):format(place, first, last > first and "-" .. last or "")
  end
  if argument.side == "old" then
    return tr("Comment on {place} of the baseline", { place = place })
  end
  return tr("Comment on {place}", { place = place })
end

--- For each command that needs text: the input's title, and what it starts with.
local QUESTIONS = {
  comment = comment_title,
  commentGroup = function()
    return tr("Comment on the group")
  end,
  commit = function()
    return tr("The commit's message")
  end,
  reply = function()
    return tr("Reply")
  end,
  edit = function(argument)
    return tr("Edit the comment"), find("comments", argument).text
  end,
  promote = function(argument)
    local finding = find("findings", argument)
    return tr("Turn the finding into a comment"), vim.trim((finding.title or "") .. "\n\n" .. (finding.detail or ""))
  end,
  report = function()
    return tr("Paste the agent's reply")
  end,
}

--- For a command whose reason is optional, and asked for on request.
local function why(verb)
  return verb == "reopen" and tr("Why reopen this?") or tr("Why reject this?")
end

local function ask(verb, argument)
  local buffer = vim.api.nvim_get_current_buf()
  local seen = verb == "comment"
    and argument.range
    and not Place.here().rows
    and (argument.side or "new") == Place.here().side
    and Place.text_of(buffer)
  local title, initial = why(verb), nil
  if QUESTIONS[verb] then
    title, initial = QUESTIONS[verb](argument)
  end
  input.open({
    title = title,
    text = initial,
    lines = seen and lines_of(argument.range) or nil,
    save = function(text)
      -- The agent may have rewritten the file while the person typed.
      if seen and not (vim.api.nvim_buf_is_loaded(buffer) and Place.text_of(buffer) == seen) then
        argument.seen = seen
      end
      argument[TEXT_FIELDS[verb] or "text"], argument.ask = text, nil
      local result, refusal = server.request_now(server.command(verb, argument))
      vim.schedule(function()
        show(verb, argument, result)
      end)
      return refusal
    end,
  })
end

--- Inside a task. Gives the result, or nil if the person declined or is still typing.
---@param verb string
---@param argument table
---@return table?
function M.run(verb, argument)
  if argument.ask or (QUESTIONS[verb] and not argument[TEXT_FIELDS[verb] or "text"]) then
    return ask(verb, argument)
  end
  if FOR_AGENT[verb] and not argument.print then
    argument.agent = argument.agent or state.agent
  end
  local blocks = vim.list_contains(BLOCKING, verb)
  local result = (blocks and server.request_blocking or server.request)(server.command(verb, argument))
  show(verb, argument, result)
  return result
end

return M
