--- Finds the ralph-loop program.
local config = require("ralph-loop.config")

local M = {}

M.HINT = "run `cargo install --path .` in a clone of ralph-loop, or set the option `binary`"

---@return string? path
---@return string problem Why there is no path.
function M.find()
  local name = config.get().binary
  local path = vim.fn.exepath(vim.fs.normalize(name))
  local problem = name:find("[/\\]") and "`%s` is not a program" or "`%s` is not on your PATH"
  return path ~= "" and path or nil, problem:format(name)
end

return M
