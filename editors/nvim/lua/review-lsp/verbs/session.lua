-- What is reviewed, and reports on it.

local commands = require("review-lsp.commands")
local report = require("review-lsp.views.report")
local server = require("review-lsp.server")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr
local wording = require("review-lsp.views.wording")

local M = {}

local function choose_scope(worktree)
  local scopes = server.request("review-lsp/scopes", { uri = worktree }).scopes
  table.insert(scopes, { description = tr("Another…") })
  local chosen = task.choose(scopes, tr("Which scope?"), function(item)
    return wording.marked(
      item.scope and ("%-16s %s"):format(item.scope, item.description) or item.description,
      item.current
    )
  end)
  return chosen.scope
    or task.await(function(resume)
      vim.ui.input({ prompt = tr("Scope: ") }, resume)
    end)
    or task.stop()
end

M.scope = {
  choices = function(worktree)
    local found = server.request_now("review-lsp/scopes", { uri = worktree })
    return vim.tbl_map(function(item)
      return item.scope
    end, found and found.scopes or {})
  end,
  run = function(call)
    local words = vim.split(call.text or choose_scope(call.place.worktree), "%s+", { trimempty = true })
    local scope = table.remove(words, 1) or task.stop()
    commands.run("scope", { uri = call.place.worktree, scope = scope, paths = words })
  end,
}

M.worktree = {
  run = function(call)
    local worktrees = server.request("review-lsp/worktrees", { uri = call.place.worktree }).worktrees
    local chosen = task.choose(worktrees, tr("Which worktree?"), function(worktree)
      local folder = vim.fn.fnamemodify(worktree.root, ":~")
      return wording.marked(("%s  %s  %s"):format(wording.branch(worktree), worktree.label, folder), worktree.current)
    end)
    if not chosen.current then
      require("review-lsp.views.lists").open_worktree(chosen.root)
    end
  end,
}

M.inbox = M.worktree

M.mode = {
  choices = function()
    return { "on", "off" }
  end,
  run = function(call)
    local on = ({ on = true, off = false })[call.text]
    if call.text and on == nil then
      task.stop(tr("Review mode is `on` or `off`."))
    end
    commands.run("mode", { uri = call.place.worktree, on = on })
  end,
}

M.why = {
  run = function(call)
    local text = require("review-lsp.purpose").text(call.place.worktree)
    if text == "" then
      return say(tr("No commit, pull request or note says why this change was made."))
    end
    report.open("why", text, nil, call.place.root)
  end,
}

M.export = {
  run = function(call)
    if not call.text then
      return commands.run("export", { uri = call.place.worktree })
    end
    local markdown = server.request(server.command("export", { uri = call.place.worktree })).text
    report.save("export", markdown, call.text, call.bang)
  end,
}

M.preview = {
  run = function(call)
    commands.run("preview", { uri = call.place.worktree, url = call.bang and "" or call.text })
  end,
}

for verb, timeline in pairs({
  log = { key = "entries", line = wording.entry },
  batches = { key = "batches", line = wording.batch },
}) do
  M[verb] = {
    run = function(call)
      local items = server.request("review-lsp/" .. verb, { uri = call.place.worktree })[timeline.key]
      if #items == 0 then
        return say(tr("Nothing yet"))
      end
      report.open(verb, table.concat(vim.tbl_map(timeline.line, items), "\n"), nil, call.place.root)
    end,
  }
end

M.restart = { run = require("review-lsp.connection").restart }

return M
