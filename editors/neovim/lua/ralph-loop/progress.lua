--- The servers' long work: shown in the corner, and cancelled from here.
local config = require("ralph-loop.config")
local corner = require("ralph-loop.ui.corner")
local server = require("ralph-loop.server")
local text = require("ralph-loop.text")

local M = {}

local BAR_CELLS = 10

---@class ralph.Work
---@field client vim.lsp.Client
---@field token integer|string
---@field title? string
---@field message? string
---@field percentage? integer

---@type table<string, ralph.Work>
local under_way = {}

--- A run is titled with the program's name, which says nothing here.
---@param work ralph.Work
---@return string
function M.describe(work)
  return text.facts({ work.title ~= server.NAME and work.title or false, work.message or false })
end

---@param work ralph.Work
---@return ralph.Line
local function line_of(work)
  local percentage = work.percentage or 0
  local filled = math.floor(percentage * BAR_CELLS / 100)
  return {
    { ("━"):rep(filled), "RalphRunning" },
    { ("─"):rep(BAR_CELLS - filled), "RalphDim" },
    { (" %d%% "):format(percentage), "RalphRunning" },
    { text.fit(M.describe(work), corner.max_width() - BAR_CELLS - #" 100% ") },
  }
end

local function draw()
  local lines = {}
  for _, work in vim.spairs(config.get().progress and under_way or {}) do
    table.insert(lines, line_of(work))
  end
  corner.set("progress", lines)
end

function M.listen()
  vim.api.nvim_create_autocmd("LspProgress", {
    group = vim.api.nvim_create_augroup("ralph-loop.progress", {}),
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if not client or client.name ~= server.NAME then
        return
      end
      local token, value = event.data.params.token, event.data.params.value
      local key = client.id .. ":" .. token
      local work = under_way[key] or { client = client, token = token }
      under_way[key] = value.kind ~= "end" and vim.tbl_extend("force", work, value) or nil
      draw()
    end,
  })
end

---@param client vim.lsp.Client
---@return ralph.Work[]
function M.of(client)
  return vim.tbl_filter(function(work)
    return work.client == client
  end, vim.tbl_values(under_way))
end

---@param work ralph.Work
function M.cancel(work)
  server.call(work.client, "notify", "window/workDoneProgress/cancel", { token = work.token })
end

---@param client vim.lsp.Client
function M.forget(client)
  for key, work in pairs(under_way) do
    if work.client == client then
      under_way[key] = nil
    end
  end
  draw()
end

return M
