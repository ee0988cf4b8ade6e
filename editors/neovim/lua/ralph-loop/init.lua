--- The plugin's public functions. Every other module is private.
local M = {}

--- Sets options. The plugin works without this call.
---@param options? ralph.Options
function M.setup(options)
  require("ralph-loop.config").set(options)
end

--- What `ralph-loop status --json` would print for the current project, as last heard.
---@return ralph.Status?
function M.status()
  local plan = require("ralph-loop.plans").current()
  return plan and plan.status
end

--- A summary such as `Ralph 2/5 · US-003 agent`, escaped for 'statusline'. Empty without a plan.
---@return string
function M.statusline()
  local status = M.status()
  if not status then
    return ""
  end
  local text = require("ralph-loop.text")
  return text.for_statusline(require("ralph-loop.words").brief(status))
end

return M
