--- Texts that come whole from the server: the report, a proposal, a file at a commit.
local page = require("ralph-loop.ui.page")
local server = require("ralph-loop.server")
local targets = require("ralph-loop.target")
local text = require("ralph-loop.text")

local M = {}

---@param target ralph.Target
---@param name string
---@param content string
---@param filetype string
---@param keys ralph.Key[]
local function open(target, name, content, filetype, keys)
  local buffer, lines = page.named(name), text.lines(content)
  table.insert(keys, { "q", "close", page.close })
  page.set_text(buffer, lines)
  page.map(buffer, keys)
  page.set_winbar(page.open(buffer, #lines + 2), page.legend(keys))
  vim.bo[buffer].filetype = filetype
  targets.views[buffer] = function()
    return target
  end
end

---@async
---@param target ralph.Target
function M.report(target)
  open(target, "report", server.ask(target, "report", { format = "markdown" }), "markdown", {})
end

---@async
---@param target ralph.Target
function M.proposal(target)
  open(
    target,
    "proposal",
    server.ask(target, "proposal").patch,
    "diff",
    { { "a", "apply", "apply" } }
  )
end

--- A buffer that holds a file as a commit has it. It is empty if the commit has no such file.
---@async
---@param target ralph.Target
---@param commit string
---@param path string
---@return integer
function M.file_at(target, commit, path)
  local content = server.ask(target, "file", { commit = commit, path = path }) or ""
  local is_binary = content:find("\0", 1, true) ~= nil
  local buffer = page.named(commit:sub(1, 7) .. "/" .. path)
  local lines = is_binary and { "(a binary file)" }
    or vim.split(content:gsub("\r?\n$", ""), "\r?\n")
  page.set_text(buffer, lines)
  vim.bo[buffer].filetype = not is_binary and vim.filetype.match({ filename = path, buf = buffer })
    or ""
  targets.views[buffer] = function()
    return target
  end
  return buffer
end

return M
