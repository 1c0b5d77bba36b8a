-- The command, mappings and autocommands. All else is loaded on first use.

local M = {}

function M.listen()
  local group = vim.api.nvim_create_augroup("review-lsp", {})
  local function on(events, callback, pattern)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      callback = function(event)
        callback(event.buf)
      end,
    })
  end
  local function redraw()
    if package.loaded["review-lsp.views.marks"] then
      require("review-lsp.views.marks").draw_visible()
    end
  end

  -- Scheduled, so that a `setup()` later in the start-up counts, and other plugins have set 'buftype'.
  local attach = vim.schedule_wrap(function(buffer)
    require("review-lsp.connection").attach(buffer)
  end)
  on({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, attach)
  vim.iter(vim.api.nvim_list_bufs()):each(attach)

  on("BufUnload", function(buffer)
    require("review-lsp.state").files[buffer] = nil
  end)
  on("BufReadCmd", function(buffer)
    require("review-lsp.views.sides").read(buffer)
  end, { "review-lsp://baseline/*", "review-lsp://current/*" })
  for event, has_focus in pairs({ FocusGained = true, FocusLost = false }) do
    on(event, function()
      require("review-lsp.state").has_focus = has_focus
    end)
  end
  on({ "BufWinEnter", "TabEnter", "FocusGained", "WinResized", "ColorScheme" }, vim.schedule_wrap(redraw))
  on("TabEnter", function()
    if package.loaded["review-lsp.views.changes"] then
      require("review-lsp.views.changes").refresh()
    end
  end)
  on("OptionSet", vim.schedule_wrap(redraw), "diff")
  on("CursorMoved", function(buffer)
    if require("review-lsp.state").files[buffer] then
      require("review-lsp.views.marks").reveal_top()
    end
  end)

  vim.api.nvim_create_user_command("Review", function(call)
    require("review-lsp.verbs").run(call)
  end, {
    nargs = "*",
    range = true,
    bang = true,
    desc = "Review an agent's changes",
    complete = function(word, line, column)
      return require("review-lsp.verbs").complete(word, line:sub(1, column))
    end,
  })
  require("review-lsp.keys").map_plugs()
end

return M
