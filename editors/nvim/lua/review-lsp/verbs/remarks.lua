-- Comments and findings.

local Place = require("review-lsp.place")
local changes = require("review-lsp.views.changes")
local commands = require("review-lsp.commands")
local server = require("review-lsp.server")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr
local wording = require("review-lsp.views.wording")

local M = {}

--- The one under the cursor. Where there are several or none, the person picks.
---@param kind "comments"|"findings"
---@param place review_lsp.Place
---@param options? { resolved?: boolean, dismissed?: boolean, anywhere?: boolean }
---@return string id
local function pick(kind, place, options)
  options = options or {}
  local items = options.anywhere and {} or place:drawn(kind)
  if #items == 1 then
    return items[1].id
  elseif #items == 0 then
    local params = { uri = place.worktree, resolved = options.resolved, dismissed = options.dismissed }
    items = server.request("review-lsp/" .. kind, params)[kind]
  end
  if #items == 0 then
    task.stop(kind == "comments" and tr("No comments") or tr("No findings"))
  end
  return task.choose(items, kind == "comments" and tr("Which comment?") or tr("Which finding?"), function(item)
    return wording.place(item) .. "  " .. wording.summary(item)
  end).id
end

local TARGETS = {
  comment = function(place)
    local argument = place:lines()
    if place.rows and not argument.range and vim.tbl_get(place.rows, 1, "section") then
      argument.hunk = place:hunk().id -- neither the file nor its baseline holds these lines
    elseif place.is_copy and place.side == "new" then
      argument.seen = Place.text_of(place.buffer)
    end
    return argument
  end,
  commentHunk = function(place)
    return { uri = place:file(), hunk = place:hunk().id }
  end,
  commentFile = function(place)
    return { uri = place:file() }
  end,
  commentReview = function(place)
    return { uri = place.worktree }
  end,
}

M.commentGroup = {
  run = function(call)
    local id = require("review-lsp.groups").pick(call.place)
    commands.run("commentGroup", { uri = call.place.worktree, id = id, text = call.text })
  end,
}

for verb, target in pairs(TARGETS) do
  M[verb] = {
    run = function(call)
      if verb == "comment" and call.place.rows and call.place:group() and not call.place.rows[1].differs then
        return M.commentGroup.run(call)
      end
      local argument = target(call.place)
      argument.text = call.text
      commands.run("comment", argument)
    end,
  }
end

for kind, verbs in pairs({
  comments = { "reply", "edit", "resolve", "delete", "queueComment" },
  findings = { "promote", "dismiss", "fix" },
}) do
  for _, verb in ipairs(verbs) do
    local takes_text = verb == "reply" or verb == "edit" or verb == "promote"
    M[verb] = {
      options = { "id" },
      run = function(call)
        local id = call.options.id or not takes_text and call.text or pick(kind, call.place)
        commands.run(verb, { uri = call.place.worktree, id = id, text = takes_text and call.text or nil })
      end,
    }
  end
end

M.reopen = {
  options = { "id" },
  run = function(call)
    local id = call.options.id or call.text or pick("comments", call.place, { resolved = true })
    commands.run("reopen", { uri = call.place.worktree, id = id, ask = call.bang or nil })
  end,
}

M.evidence = {
  options = { "id" },
  run = function(call)
    local id = call.options.id or call.text or pick("comments", call.place)
    changes.open({ root = call.place.root, since = "comment:" .. id })
  end,
}

M.resolveFix = {
  options = { "id" },
  run = function(call)
    local id = call.options.id or call.text or pick("comments", call.place)
    changes.before_verdict()
    local result = commands.run("resolveFix", { uri = call.place.worktree, id = id })
    if result and result.id then
      changes.open({ root = call.place.root, since = "comment:" .. result.id })
    else
      changes.close()
    end
  end,
}

--- Where an ambiguous comment is drawn is only a guess, so the cursor on it is no answer.
local function move_to_candidate(place, comment)
  local chosen = task.choose(comment.candidates, wording.summary(comment), function(candidate)
    return tr("Move to {path}:{line}", candidate)
  end)
  commands.run("move", {
    uri = vim.uri_from_fname(vim.fs.joinpath(place.root, chosen.path)),
    id = comment.id,
    range = Place.range_of(chosen.line, chosen.end_line),
    side = comment.side,
  })
end

M.move = {
  options = { "id" },
  run = function(call)
    local ambiguous = vim.iter(call.place:drawn("comments")):find(function(comment)
      return #comment.candidates > 0
    end)
    if ambiguous and not (call.ranged or call.options.id or call.text) then
      return move_to_candidate(call.place, ambiguous)
    end
    local argument = TARGETS.comment(call.place)
    argument.id = call.options.id or call.text or pick("comments", call.place, { anywhere = true })
    commands.run("move", argument)
  end,
}

M.restore = {
  run = function(call)
    local id = call.text or pick("findings", call.place, { anywhere = true, dismissed = true })
    commands.run("restore", { uri = call.place.worktree, id = id })
  end,
}

M.show = {
  run = function(call)
    require("review-lsp.views.details").open(call.place)
  end,
}

local VERBS_ON = {
  hunks = { "accept", "reject", "commentHunk", "explain", "checkHunk" },
  comments = { "resolve", "reply", "edit", "delete" },
  findings = { "promote", "dismiss" },
}

--- A copy or a list is no document of the server's, so it has no code actions.
local function offer_verbs(place)
  local verbs = {}
  for _, kind in ipairs({ "hunks", "comments", "findings" }) do
    vim.list_extend(verbs, #place:drawn(kind) > 0 and VERBS_ON[kind] or {})
  end
  vim.list_extend(verbs, { "comment", "acceptFile", "rejectFile", "submit" })
  vim.cmd.Review(task.choose(verbs, ":Review", tostring))
end

M.actions = {
  run = function(call)
    if call.place.is_copy or call.place.rows then
      return offer_verbs(call.place)
    end
    vim.lsp.buf.code_action({
      filter = function(action)
        local command = type(action.command) == "table" and action.command.command or action.command
        return type(command) == "string" and vim.startswith(command, "review-lsp.")
      end,
    })
  end,
}

return M
