--- Texts that are shown whole: the report, a proposal, another version of a file.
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

--- Opens a tab in which a buffer is diffed against its file, until it is saved.
---@param buffer integer
function M.compare_with_saved(buffer)
  local saved = page.named("saved")
  page.set_text(saved, vim.fn.readfile(vim.api.nvim_buf_get_name(buffer)))
  vim.bo[saved].filetype = vim.bo[buffer].filetype
  vim.cmd("silent tab sbuffer " .. buffer)
  local window = vim.api.nvim_open_win(saved, false, { split = "left", win = 0 })
  vim.bo[saved].bufhidden = "wipe"
  vim.api.nvim_win_call(window, vim.cmd.diffthis)
  vim.cmd.diffthis()
  vim.api.nvim_create_autocmd("BufWritePost", {
    buffer = buffer,
    once = true,
    callback = vim.schedule_wrap(function()
      if vim.api.nvim_win_is_valid(window) and #vim.api.nvim_list_tabpages() > 1 then
        vim.cmd.tabclose(vim.api.nvim_tabpage_get_number(vim.api.nvim_win_get_tabpage(window)))
      end
    end),
  })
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
