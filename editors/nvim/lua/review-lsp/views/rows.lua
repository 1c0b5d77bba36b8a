-- The rows of the view of changes: each has its text, its colours, and what verbs act on there.

local text = require("review-lsp.views.text")
local tr = require("review-lsp.language").tr
local words = require("review-lsp.views.words")

local M = {}

---@class review_lsp.ViewRow: review_lsp.Row
---@field text string
---@field highlight? string
---@field kind? "kept"|"added"|"removed" of a line of code
---@field words? integer[][] changed ones, in bytes of `text`
---@field word_highlight? string
---@field target? integer the line to jump to
---@field is_stop? boolean whether `next` stops there
---@field differs? boolean whether it is a line that changed in moved code
---@field shows? string[] the ids of the sections that are seen once this row is on the screen
---@field section? table
---@field sections? table[] on a file's heading

local SIDES = { added = "new", removed = "old" }
local PREFIXES = { kept = " ", added = "+", removed = "-" }
local KEPT_PLACES = 50
local FIRST_EXAMPLE_ROW = 3 -- of a group, under its title and the first place

local function uri_of(root, path)
  return vim.uri_from_fname(vim.fs.joinpath(root, path))
end

---@param rows review_lsp.ViewRow[]
local function add(rows, line, highlight, fields)
  table.insert(rows, vim.tbl_extend("error", { text = text.printable(line), highlight = highlight }, fields or {}))
end

---@param line review_lsp.Line
local function add_code(rows, kind, line, fields)
  line = words.printable(line)
  local colours = words.HIGHLIGHTS[SIDES[kind]] or {}
  local row =
    { text = PREFIXES[kind] .. line.text, kind = kind, highlight = colours.line, word_highlight = colours.word }
  row.words = vim.tbl_map(function(word)
    return { word[1] + 1, word[2] + 1 }
  end, line.words)
  table.insert(rows, vim.tbl_extend("error", row, fields))
end

--- The group's title, the places that it shows, and those that keep the old form.
---@param root string
---@return review_lsp.ViewRow[]
function M.of_group(root, group)
  local rows = {}
  add(rows, "⋯ " .. text.one_line(group.title), "ReviewGroup", { group = group.id, is_stop = true })
  for _, place in ipairs(group.shown) do
    local fields, source = { group = group.id, uri = uri_of(root, place.path), target = place.line }, place.source
    local from = place.moved and ("%s:%d → "):format(source.path, source.line) or ""
    add(rows, ("%s%s:%d"):format(from, place.path, place.line), "ReviewDim", fields)
    for _, hunk in ipairs(place.hunks) do
      for _, kind in ipairs({ "removed", "added" }) do
        local side = SIDES[kind]
        for index, line in ipairs(words.lines(hunk, side)) do
          local own = { side = side, line = hunk[side .. "_start"] + index - 1, differs = place.moved ~= nil }
          if side == "new" then
            own.target = own.line
          elseif place.moved then
            own.uri, own.target = uri_of(root, source.path), source.line
          end
          add_code(rows, kind, line, vim.tbl_extend("force", fields, own))
        end
      end
    end
  end
  rows[math.min(#rows, FIRST_EXAMPLE_ROW)].shows = group.hunks
  for _, place in ipairs(vim.list_slice(group.kept, 1, KEPT_PLACES)) do
    local line = tr("Still the old form: {places}", { places = ("%s:%d"):format(place.path, place.line) })
    add(rows, line, "ReviewDoubtful", { uri = uri_of(root, place.path), target = place.line })
  end
  if #group.kept > KEPT_PLACES then
    add(rows, "…", "ReviewDoubtful")
  end
  add(rows, "")
  return rows
end

--- The group that shows this row as a line of moved code.
local function moved_with(groups, path, row)
  for _, group in ipairs(row.kind ~= "kept" and groups or {}) do
    for _, place in ipairs(group.shown) do
      local here, line = row.side == "old" and place.source or place, row.old_line or row.line
      local is_definition = place.moved and place.moved ~= place.source.path
      if is_definition and here.path == path and here.line <= line and line <= here.end_line then
        return group, place.moved
      end
    end
  end
end

local function add_section(rows, file, uri, section, groups)
  local hunk = section.hunks[1] and { id = section.hunks[1], label = section.label }
  local heading = vim.trim(("@@ %s  %s"):format(section.label, section.header))
  local fields = { uri = uri, section = section, hunk = hunk, target = section.line, is_stop = section.decidable }
  add(rows, heading, section.decidable and "ReviewChangedSign" or "ReviewDim", fields)
  if #section.rows == 0 then
    rows[#rows].shows = { section.id }
  end
  local folded
  for _, row in ipairs(section.rows) do
    local group, name = moved_with(groups, file.path, row)
    fields = { uri = uri, section = section, hunk = hunk, target = row.line }
    if not group then
      fields.side, fields.line = row.side, row.side and (row.old_line or row.line)
      add_code(rows, row.kind, words.line(row.text, row.changed), fields)
    elseif name ~= folded then
      add(rows, "⋯ " .. name, "ReviewGroup", { uri = uri, target = row.line, group = group.id })
    end
    if row.kind ~= "kept" then
      rows[#rows].shows = { section.id }
    end
    folded = name
  end
end

--- The ids of the sections that the rows from `first` to `last` show.
---@param rows review_lsp.ViewRow[]
---@return string[]
function M.sections_between(rows, first, last)
  local ids = {}
  for _, row in ipairs(vim.list_slice(rows, first, last)) do
    vim.list_extend(ids, row.shows or {})
  end
  return ids
end

--- What `groups` explain is shown only there.
---@param root string
---@param view table a ChangesView
---@param groups table[]
---@return review_lsp.ViewRow[]
function M.of_changes(root, view, groups)
  local rows, explained = {}, {}
  for _, group in ipairs(groups) do
    vim.list_extend(rows, M.of_group(root, group))
    for _, id in ipairs(group.hunks) do
      explained[id] = true
    end
  end
  for _, chapter in ipairs(view.chapters) do
    if chapter.title ~= "" then
      add(rows, "# " .. text.one_line(chapter.title), "Title")
    end
    for line in vim.gsplit(chapter.note, "\n", { trimempty = true }) do
      add(rows, "│ " .. line)
    end
    for _, file in ipairs(chapter.files) do
      local uri = uri_of(root, file.path)
      local sections = vim.tbl_filter(function(section)
        return not explained[section.id]
      end, file.sections)
      if #sections > 0 then
        local name = (file.old_path and file.old_path .. " → " or "") .. file.path
        local fields = { uri = uri, sections = sections, target = sections[1].line }
        add(rows, ("%s  %s"):format(name, tr(file.status)), "Title", fields)
        for _, section in ipairs(sections) do
          add_section(rows, file, uri, section, groups)
        end
        add(rows, "")
      end
    end
  end
  return rows
end

--- What a verdict on the row covers.
local function covered(row)
  return row.group or vim.tbl_map(function(section)
    return section.id
  end, row.sections or { row.section })
end

--- Where a row is among newer rows, and whether a verdict there still covers the same.
---@param before review_lsp.ViewRow[]
---@param line integer
---@param after review_lsp.ViewRow[]
---@return integer line, boolean is_same
function M.follow(before, line, after)
  local old, alike, same = before[line], nil, nil
  local function nearer(index, other)
    return other and math.abs(other - line) <= math.abs(index - line) and other or index
  end
  for index, row in ipairs(after) do
    if row.uri == old.uri and row.text == old.text then
      alike = nearer(index, alike)
      same = vim.deep_equal(covered(row), covered(old)) and nearer(index, same) or same
    end
  end
  return same or alike or math.max(1, math.min(line, #after)), same ~= nil
end

return M
