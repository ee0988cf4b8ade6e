--- `:Ralph`: parses and completes its arguments, and runs the action.
local notice = require("ralph-loop.ui.notice")
local plans = require("ralph-loop.plans")
local subcommands = require("ralph-loop.subcommands")
local targets = require("ralph-loop.target")
local task = require("ralph-loop.task")

local M = {}

---@param name string
---@param kind "integer"|"string"|"flag"|string[]
---@param value string
---@return string|integer|boolean
local function option_value(name, kind, value)
  if kind == "integer" and not value:find("^[1-9]%d?%d?%d?$") then
    task.refuse(("`%s` takes a number from 1"):format(name), ("write %s=2"):format(name))
  elseif kind == "string" and value == "" then
    task.refuse(("`%s` needs a value"):format(name), ("write %s=NAME"):format(name))
  elseif kind == "flag" and value ~= "" then
    task.refuse(("`%s` takes no value"):format(name), "write it alone")
  elseif type(kind) == "table" and not vim.list_contains(kind, value) then
    task.refuse(("`%s` cannot be `%s`"):format(name, value), "use " .. table.concat(kind, " or "))
  end
  return kind == "flag" or kind == "integer" and tonumber(value) or value
end

---@param plan? ralph.Plan
---@param with_pruned? boolean
---@return string[]
local function ids_of(plan, with_pruned)
  return vim.tbl_map(function(story)
    return story.id
  end, plans.stories(plan and plan.status, with_pruned))
end

--- Reads `[ID] [name=value]… [words]`.
---@param name string
---@param given string[]
---@param ids string[]
---@return string? story
---@return ralph.Arguments
local function parse(name, given, ids)
  local subcommand, story, arguments = subcommands[name], nil, {}
  for index, word in ipairs(given) do
    local option, value = word:match("^([^=]*)=?(.*)$")
    local kind = (subcommand.options or {})[option]
    -- Before free words only a whole id counts. Elsewhere the server also takes a prefix.
    local is_id = vim.list_contains(ids, word) or not (subcommand.words or word:find("="))
    -- An idea may well begin with "model" or "agent".
    if kind and (kind == "flag" or not subcommand.words or word:find("=")) then
      arguments[option] = option_value(option, kind, value)
    elseif subcommand.story and not story and is_id then
      story = word
    elseif subcommand.words then
      arguments[subcommand.words] = table.concat(given, " ", index)
      break
    else
      task.refuse((":Ralph %s does not take `%s`"):format(name, word), "see :help :Ralph-" .. name)
    end
  end
  return story, arguments
end

---@param given string[] A subcommand and its arguments.
function M.run(given)
  notice.clear()
  task.run(function()
    local name = given[1] or "status"
    local subcommand = subcommands[name]
    if not subcommand then
      task.refuse(
        ("there is no :Ralph %s"):format(name),
        "press Tab after :Ralph, or see :help :Ralph"
      )
    elseif subcommand.scope == "none" then
      return require("ralph-loop.client").restart()
    end
    local target = targets.here(subcommand)
    local ids = ids_of(target.plan and plans.get(target.plan), true)
    local story, arguments = parse(name, vim.list_slice(given, 2), ids)
    target.story = story or target.story
    require("ralph-loop.actions").run(name, target, arguments)
  end)
end

---@param subcommand ralph.Subcommand
---@param position integer Which of its arguments, from 1.
---@return string[]
local function candidates(subcommand, position)
  local found = {}
  if subcommand.story and position == 1 then
    local viewed = targets.in_view()
    local plan = viewed and viewed.plan and plans.get(viewed.plan) or plans.current()
    for _, id in ipairs(ids_of(plan, subcommand.pruned)) do
      table.insert(found, not id:find("%c") and vim.fn.escape(id, " \\") or nil)
    end
  end
  for name, kind in vim.spairs(subcommand.options or {}) do
    for _, value in ipairs(type(kind) == "table" and kind or { "" }) do
      table.insert(found, kind == "flag" and name or name .. "=" .. value)
    end
  end
  return found
end

---@param lead string
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local before = line:sub(1, #line - #lead):match("%f[%a]Ra?l?p?h?%s(.*)") or ""
  local given = vim.split(before, "%s+", { trimempty = true })
  local subcommand = subcommands[given[1]]
  local all = #given == 0 and vim.fn.sort(vim.tbl_keys(subcommands))
    or subcommand and candidates(subcommand, #given)
    or {}
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate:lower(), lead:lower())
  end, all)
end

--- Has the commands of lenses and code actions take the same path as `:Ralph`.
---@return table<string, fun(command: lsp.Command, context: table)>
function M.for_lenses()
  local actions = { ["ralphLoop.edited"] = "edited" }
  for name, subcommand in pairs(subcommands) do
    if subcommand.server then
      actions["ralphLoop." .. subcommand.server] = name
    end
  end
  return vim.tbl_map(function(name)
    return function(command, context)
      local arguments = vim.deepcopy((command.arguments or {})[1] or {})
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local target = { client = client, plan = arguments.plan, story = arguments.story }
      notice.clear()
      task.run(function()
        require("ralph-loop.actions").run(name, target, arguments)
      end)
    end
  end, actions)
end

return M
