-- Opening the view of changes.

local changes = require("review-lsp.views.changes")
local commands = require("review-lsp.commands")
local groups = require("review-lsp.groups")
local server = require("review-lsp.server")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

local function choices(worktree)
  local view = server.request_now("review-lsp/changes", { uri = worktree })
  return view and view.choices or {}
end

local function names(worktree)
  return vim.tbl_map(function(choice)
    return choice.since
  end, choices(worktree))
end

M.changes = {
  choices = names,
  run = function(call)
    local since = call.text
      or task.choose(choices(call.place.worktree), tr("Which changes?"), function(choice)
        return choice.title
      end).since
    changes.open({ root = call.place.root, since = since })
  end,
}

for verb, since in pairs({ patch = "baseline", look = "look", turn = "turn" }) do
  M[verb] = {
    run = function(call)
      changes.open({ root = call.place.root, since = since })
    end,
  }
end

M.tour = {
  options = { "agent" },
  run = function(call)
    if call.bang or not vim.list_contains(names(call.place.worktree), "tour") then
      commands.run("tour", { uri = call.place.worktree, agent = call.options.agent })
    end
    changes.open({ root = call.place.root, since = "tour" })
  end,
}

M.group = {
  run = function(call)
    changes.open({ root = call.place.root, group = groups.pick(call.place) })
  end,
}

M.reveal = {
  run = function(call)
    local subject = changes.subject() or { root = call.place.root, since = "baseline", uri = call.place.uri }
    changes.open(vim.tbl_extend("force", subject, { reveal = not subject.reveal }))
  end,
}

return M
