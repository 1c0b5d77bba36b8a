-- Starting the server, attaching buffers to it, and taking its notifications.

local language = require("review-lsp.language")
local options = require("review-lsp.options")
local server = require("review-lsp.server")
local state = require("review-lsp.state")
local say = require("review-lsp.views.message").say
local task = require("review-lsp.task")
local tr = language.tr

local M = {}

local LARGEST = 20 * 2 ^ 20 -- bytes; the server reads a larger file from the disk

local client_id ---@type integer?
local translated_by ---@type integer? the client whose catalogue has arrived
local advised = false

---@param uri string
---@return integer?
local function loaded_buffer(uri)
  local buffer = vim.uri_to_bufnr(uri)
  return vim.api.nvim_buf_is_loaded(buffer) and buffer or nil
end

local function status_changed(status)
  state.statuses[status.root] = status
  require("review-lsp.views.sides").refresh(status.root)
  require("review-lsp.views.lists").refresh(status.root)
  require("review-lsp.views.changes").refresh(status.root)
  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds("User", { pattern = "ReviewStatus", data = status, modeline = false })
end

local function file_changed(file)
  local buffer = loaded_buffer(file.uri)
  if buffer and file.version == vim.lsp.util.buf_versions[buffer] then
    state.files[buffer] = file
    require("review-lsp.views.marks").draw(buffer)
  end
end

--- The server writes a rejection on disk, so no formatter runs, and this brings it into the buffer.
local function reload(document)
  local buffer = loaded_buffer(document.uri)
  if buffer and not vim.bo[buffer].modified and vim.fn.getcmdwintype() == "" then
    vim.cmd("silent! checktime " .. buffer)
  end
end

local function output(piece)
  require("review-lsp.views.output").add(piece)
end

--- What the server says unasked often comes just before a command's own message, which must not cover it.
local function show_message(params)
  say(params.message, params.type <= vim.lsp.protocol.MessageType.Warning and vim.log.levels.WARN or nil, true)
end

local function apply_edit(failure, params, context)
  params.label = nil -- Neovim would print it, over the command's own message
  return vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
end

local function handler(take)
  return function(_, params)
    take(server.without_nulls(params))
  end
end

---@param client vim.lsp.Client
local function on_init(client)
  -- The plugin draws these itself, and K stays with the language's own server or 'keywordprg'.
  client.server_capabilities.codeLensProvider = nil
  client.server_capabilities.hoverProvider = nil
  for _, name in ipairs(client.server_capabilities.executeCommandProvider.commands) do
    client.commands[name] = function(command)
      local argument = server.without_nulls(command.arguments[1])
      task.run(require("review-lsp.commands").run, name:match("%.(.*)"), argument)
    end
  end
  require("review-lsp.views.findings").make_readable(vim.lsp.diagnostic.get_namespace(client.id))
  ---@diagnostic disable-next-line: param-type-mismatch (the type lists only standard methods)
  client:request("review-lsp/messages", vim.empty_dict(), function(_, result)
    language.catalogue = result and result.messages or {}
    translated_by = client.id
  end)
end

--- What a dead server said must not pass for the review.
local function on_exit(_, _, id)
  if id ~= client_id then
    return
  end
  local failed =
    { error = server.not_running(), short = tr("The review cannot be read"), warnings = {}, on_disk = true }
  for root in pairs(state.statuses) do
    state.statuses[root] = failed
  end
  for buffer, file in pairs(state.files) do
    state.statuses[file.root] = failed
    state.files[buffer] = nil
    require("review-lsp.views.marks").draw(buffer)
  end
  vim.cmd.redrawstatus({ bang = true })
end

---@return string? advice
function M.missing()
  local program = options.server_command()[1]
  if vim.fn.executable(program) == 0 then
    return tr(
      "{program} was not found. Run `pipx install .` in a clone of review-lsp, or set the option `cmd`.",
      { program = program }
    )
  end
end

---@param root string
---@return vim.lsp.Client?
local function start(root)
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if client and not client:is_stopped() then
    return client
  end
  local settings = options.get().settings
  client_id = vim.lsp.start({
    name = server.NAME,
    cmd = options.server_command(),
    root_dir = root,
    capabilities = { general = { positionEncodings = { "utf-16" } } }, -- Neovim warns where a buffer's servers differ
    flags = { debounce_text_changes = 50 },
    init_options = {
      settings = next(settings) and settings or vim.empty_dict(),
      plugin = { asks = true, reloads = true, threads = true, reports = true, sees = true, attests = true },
    },
    handlers = {
      ["window/showMessageRequest"] = require("review-lsp.views.question").ask,
      ["$/cancelRequest"] = handler(require("review-lsp.views.question").withdraw),
      ["window/showMessage"] = handler(show_message),
      ["workspace/applyEdit"] = apply_edit,
      ["review-lsp/statusChanged"] = handler(status_changed),
      ["review-lsp/fileChanged"] = handler(file_changed),
      ["review-lsp/reload"] = handler(reload),
      ["review-lsp/output"] = handler(output),
    },
    on_init = on_init,
    on_exit = vim.schedule_wrap(on_exit),
  }, { attach = false })
  return client_id and vim.lsp.get_client_by_id(client_id)
end

--- If the buffer is a file in a repository.
---@param buffer integer
function M.attach(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= "" then
    return
  end
  local path = vim.api.nvim_buf_get_name(buffer)
  local root = state.root_of(path)
  if not root or vim.fn.getfsize(path) > LARGEST then
    return
  end
  local advice = M.missing()
  if advice then
    if not advised then
      advised = true
      say(advice, vim.log.levels.WARN)
    end
    return
  end
  local client = start(root)
  if client then
    vim.lsp.buf_attach_client(buffer, client.id)
    require("review-lsp.typing").watch(buffer)
  end
end

function M.attach_all()
  vim.iter(vim.api.nvim_list_bufs()):each(M.attach)
end

--- Have a server that answers, also when no file is open or the last one died.
---@param root string
function M.require_server(root)
  if server.client() then
    return
  end
  local advice = M.missing()
  if advice then
    task.stop(advice)
  end
  local client = start(root)
  M.attach_all()
  vim.wait(30000, function()
    return not client or translated_by == client.id or client:is_stopped()
  end, 10)
end

function M.restart()
  local client = server.client()
  if client then
    client:stop()
    vim.wait(5000, function()
      return not vim.lsp.get_client_by_id(client.id)
    end, 10)
  end
  M.attach_all()
end

return M
