--- Sends a command to the server, and sees to an unsaved plan on the way.
local ask = require("ralph-loop.ui.ask")
local files = require("ralph-loop.files")
local server = require("ralph-loop.server")
local task = require("ralph-loop.task")

local M = {}

local UNSAVED_PLAN = 1001

---@param buffer integer
function M.save(buffer)
  local saved, failure
  vim.api.nvim_buf_call(buffer, function()
    -- Even so, Neovim asks before it writes over a file that has changed meanwhile.
    saved, failure = pcall(vim.cmd.update, { mods = { silent = true } })
  end)
  if not saved or vim.bo[buffer].modified then
    local cause = tostring(failure):match("E%d+: .*") or "the file has changed on disk"
    task.refuse("the plan was not saved: " .. cause)
  end
end

---@async
---@param target ralph.Target
---@param name string The command, after `ralphLoop.`.
---@param arguments ralph.Arguments
---@return any
function M.send(target, name, arguments)
  local argument = vim.tbl_extend("keep", { plan = target.plan, story = target.story }, arguments)
  local params =
    { command = "ralphLoop." .. name, arguments = next(argument) and { argument } or {} }
  local buffer = target.plan and files.buffer(target.plan)
  if buffer then
    files.follow(buffer)
  end

  local result, failure = server.try(target.client, "workspace/executeCommand", params, buffer)
  local unsaved = failure and failure.code == UNSAVED_PLAN and files.buffer(failure.data.unsaved)
  if unsaved then
    if vim.bo[unsaved].modified then
      local file = vim.fs.basename(vim.api.nvim_buf_get_name(unsaved))
      ask.confirm(file .. " has unsaved changes.", "Save and continue")
      M.save(unsaved)
    end
    files.follow(unsaved)
    result, failure = server.try(target.client, "workspace/executeCommand", params, unsaved)
  end
  if failure then
    task.refuse(failure.message)
  end
  if buffer and vim.api.nvim_buf_is_loaded(buffer) then
    files.follow(buffer)
  end
  return result
end

return M
