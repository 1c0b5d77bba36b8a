-- Sending work to agents, and checking it.

local commands = require("review-lsp.commands")
local input = require("review-lsp.views.input")
local output = require("review-lsp.views.output")
local queue = require("review-lsp.queue")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr
local wording = require("review-lsp.views.wording")

local M = {}

local RECIPIENT_ROWS = 4

--- Completion from one of the server's lists.
local function names(list)
  return function(worktree)
    local found = server.request_now("review-lsp/" .. list, { uri = worktree })
    return vim.tbl_map(function(item)
      return item.name
    end, found and found[list] or {})
  end
end

---@param call review_lsp.Call
local function with_options(call, argument)
  local fresh, criteria = call.options.fresh, call.options.criteria
  argument.fresh = fresh and vim.list_contains({ "1", "true", "yes", "on" }, fresh)
  argument.criteria = criteria and vim.split(criteria, ",")
  return vim.tbl_extend("force", call.options, argument)
end

---@param queued review_lsp.Queue
local function queue_lines(queued)
  local lines = {}
  for _, recipient in ipairs(queued.recipients) do
    local colour = (recipient.is_second or recipient.kind == "nobody") and "WarningMsg" or "ReviewGroup"
    for _, row in ipairs((text.wrap(text.one_line(recipient.text), input.width() - 1, RECIPIENT_ROWS, true))) do
      table.insert(lines, { { row, colour } })
    end
  end
  for _, item in ipairs(queued.items) do
    table.insert(lines, { { wording.place(item) .. "  ", "ReviewDim" }, { wording.summary(item) } })
  end
  for _, uri in ipairs(queued.unsaved) do
    local path = vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:.")
    table.insert(
      lines,
      { { tr("{path} is not saved, so the agent sees its old text.", { path = path }), "WarningMsg" } }
    )
  end
  return lines
end

---@param call review_lsp.Call
---@param everywhere? true
local function submit(call, everywhere)
  local function send(note)
    commands.run("submit", with_options(call, { uri = call.place.worktree, note = note, all_worktrees = everywhere }))
  end
  local agent = call.options.agent or state.agent
  local order = with_options(call, { agent = agent })
  local queued = not call.bang and (everywhere and queue.everywhere or queue.of)(call.place.worktree, order)
  if not queued or #queued.items + #queued.unsaved == 0 then
    return send(call.text) -- an empty queue is for the server to explain
  end
  input.open({
    title = everywhere and tr("Submit all worktrees") or agent and tr("Send to {agent}", { agent = agent }) or tr(
      "Send to the agent"
    ),
    above = vim.list_extend(queue_lines(queued), { {}, { { tr("A note, if you like:"), "ReviewDim" } } }),
    text = call.text,
    optional = true,
    save = function(note)
      vim.schedule(function()
        task.run(send, note ~= "" and note or nil)
      end)
    end,
  })
end

M.submit = { options = { "agent", "model", "effort", "fresh" }, run = submit }

M.submitAll = {
  options = M.submit.options,
  run = function(call)
    submit(call, true)
  end,
}

M.prompt = {
  run = function(call)
    local result = commands.run("submit", { uri = call.place.worktree, note = call.text, print = true })
    if result and result.text then
      vim.fn.setreg(vim.fn.has("clipboard") == 1 and "+" or '"', result.text)
    end
  end,
}

M.output = {
  run = function(call)
    output.toggle(call.place.root)
  end,
}

M.agent = {
  choices = names("agents"),
  run = function(call)
    local agents = call.text and {} or server.request("review-lsp/agents", { uri = call.place.worktree }).agents
    if not call.text and #agents == 0 then
      task.stop(tr("No agent was found. :Review doctor says how to add one."))
    end
    state.agent = call.text
      or task.choose(agents, tr("Which agent?"), function(agent)
        return wording.marked(agent.name, state.agent == agent.name or not state.agent and agent.default)
      end).name
    say(tr("The agent is {agent} until Neovim closes.", { agent = state.agent }))
  end,
}

local SUBJECTS = {
  check = function(place)
    return { uri = place.worktree }
  end,
  checkFile = function(place)
    return { uri = place:file() }
  end,
  checkHunk = function(place)
    return { uri = place:file(), hunk = place:hunk().id }
  end,
}

for verb, subject in pairs(SUBJECTS) do
  M[verb] = {
    options = { "agent", "preset", "criteria" },
    run = function(call)
      call.options.request = call.text
      commands.run("check", with_options(call, subject(call.place)))
    end,
  }
end

for verb, subject in pairs({ explain = SUBJECTS.checkHunk, explainFile = SUBJECTS.checkFile }) do
  M[verb] = {
    options = { "agent" },
    run = function(call)
      commands.run("explain", with_options(call, subject(call.place)))
    end,
  }
end

M.verify = {
  choices = names("suggestions"),
  run = function(call)
    local argument = { uri = call.place.worktree, name = call.text }
    local suggestions = call.text and {} or server.request("review-lsp/suggestions", { uri = argument.uri }).suggestions
    if #suggestions > 1 then
      argument.name = task.choose(suggestions, tr("Which command?"), function(suggestion)
        return suggestion.name .. "  " .. table.concat(suggestion.command, " ")
      end).name
    end
    commands.run("verify", argument)
  end,
}

return M
