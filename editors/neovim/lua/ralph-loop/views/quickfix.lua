--- Failures in the quickfix list: each story, then what its check printed.
local document = require("ralph-loop.views.document")
local files = require("ralph-loop.files")
local notice = require("ralph-loop.ui.notice")
local server = require("ralph-loop.server")
local targets = require("ralph-loop.target")
local text = require("ralph-loop.text")
local words = require("ralph-loop.words")

local M = {}

local TITLE = "Ralph failures"

--- How compilers and test runners name a place. 'errorformat' is not used, because it would make
--- an entry of any name in the output, even `term://` and a command.
local PLACES = {
  'File "([^"]+)", line (%d+)',
  "([^%s:()'\"]+):(%d+):?(%d*)",
  "([^%s:()'\"]+)%((%d+),(%d+)%)",
}

--- Checks run in a worktree, so an absolute path is matched by its end.
---@param printed string
---@param is_known fun(path: string): boolean
---@return string?
local function project_path(printed, is_known)
  local parts =
    vim.split(vim.fs.normalize(printed, { expand_env = false }), "/", { trimempty = true })
  for first = 1, vim.list_contains(parts, "..") and 0 or #parts do
    local path = table.concat(parts, "/", first)
    if is_known(path) then
      return path
    end
  end
end

--- A file that the failed attempt changed opens as that attempt left it, so line numbers are right.
---@async
---@param target ralph.Target
---@param diff? ralph.Diff
---@param row string
---@return vim.quickfix.entry
local function entry_of(target, diff, row)
  local root, changed = target.client.root_dir, {}
  for _, file in ipairs(diff and diff.files or {}) do
    changed[file.path] = not file.deleted
  end
  for _, pattern in ipairs(PLACES) do
    local printed, line, column = row:match(pattern)
    local path = printed
      and project_path(printed, function(it)
        return changed[it] or vim.fn.filereadable(root .. "/" .. it) == 1
      end)
    if path then
      return {
        bufnr = diff and changed[path] and document.file_at(target, diff.to, path)
          or vim.fn.bufadd(root .. "/" .. path),
        module = path,
        lnum = tonumber(line),
        col = tonumber(column),
        text = row,
      }
    end
  end
  return { text = row, valid = false }
end

---@async
---@param target ralph.Target
function M.open(target)
  local status, lines, entries = targets.status(target), {}, {}
  for _, mark in ipairs(server.ask(target, "marks")) do
    lines[mark.id] = mark.line + 1
  end
  for _, story in ipairs(status.stories) do
    if story.failure or words.needs_user(story) then
      local reason = story.contradiction or story.reason or story.state
      table.insert(entries, {
        bufnr = files.buffer(target.plan) or vim.uri_to_bufnr(target.plan),
        lnum = lines[story.id] or 1,
        type = story.failure and "E" or "W",
        text = text.one_line(("%s: %s"):format(words.id(story.id), reason)),
      })
    end
    if story.failure then
      local about = { client = target.client, plan = target.plan, story = story.id }
      local diff = story.state ~= "done" and server.ask(about, "show").diff or nil
      for _, row in ipairs(text.lines(story.failure.output)) do
        table.insert(entries, entry_of(about, diff, row))
      end
    end
  end

  local is_ours = vim.fn.getqflist({ title = true }).title == TITLE
  if is_ours or #entries > 0 then
    vim.fn.setqflist({}, is_ours and "r" or " ", { title = TITLE, items = entries })
  end
  if #entries > 0 then
    vim.cmd("botright copen")
  else
    notice.show("info", "no story has failed")
  end
end

return M
