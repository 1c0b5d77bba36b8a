-- :Review VERB [NAME=VALUE…] [TEXT]

local Place = require("review-lsp.place")
local connection = require("review-lsp.connection")
local plain = require("review-lsp.verbs.plain")
local task = require("review-lsp.task")
local tr = require("review-lsp.language").tr

local M = {}

---@class review_lsp.Call
---@field place review_lsp.Place
---@field text? string
---@field options table<string, string>
---@field bang boolean
---@field ranged boolean
---@field silent boolean whether it came after :silent

---@class review_lsp.Verb
---@field run fun(call: review_lsp.Call)
---@field options? string[] what may come as NAME=VALUE
---@field choices? fun(worktree: string): string[]

---@type table<string, review_lsp.Verb>
M.VERBS = vim.tbl_extend(
  "error",
  require("review-lsp.verbs.moving"),
  require("review-lsp.verbs.changes"),
  require("review-lsp.verbs.verdicts"),
  require("review-lsp.verbs.remarks"),
  require("review-lsp.verbs.agents"),
  require("review-lsp.verbs.session")
)

local function take_options(verb, text)
  local options = {}
  while true do
    local name, value, rest = text:match("^(%l+)=(%S+)%s*(.*)")
    if not vim.list_contains(verb.options or {}, name) then
      return options, text ~= "" and text or nil
    end
    options[name], text = value, rest
  end
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  task.run(function()
    local name, rest = command.args:match("^(%S*)%s*(.*)")
    local ranged = command.range > 0
    local place = ranged and Place.here(command.line1, command.line2) or Place.here()
    connection.require_server(place.root)
    local verb = M.VERBS[name == "" and "files" or name]
      or plain.verb(name)
      or task.stop(tr("There is no :Review {verb}. See :help :Review.", { verb = name }))
    local options, text = take_options(verb, rest)
    verb.run({
      place = place,
      text = text,
      options = options,
      bang = command.bang,
      ranged = ranged,
      silent = command.smods.silent,
    })
  end)
end

---@param word string
---@param line string up to the cursor
---@return string[]
function M.complete(word, line)
  local name = line:match("Rev%a*!?%s+(%S+)%s")
  local words = name and {} or vim.list_extend(vim.tbl_keys(M.VERBS), plain.names())
  local verb = M.VERBS[name]
  if verb then
    local inside, place = pcall(Place.here)
    words = inside and verb.choices and verb.choices(place.worktree) or {}
    for _, option in ipairs(verb.options or {}) do
      table.insert(words, option .. "=")
    end
  end
  words = vim.fn.uniq(vim.fn.sort(words)) --[[@as string[] ]]
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, word)
  end, words)
end

return M
