--- How stories and runs read, in every view.
local text = require("ralph-loop.text")

local M = {}

local MAX_ID_WIDTH = 24

---@param id string
---@return string
function M.id(id)
  return text.fit(id, MAX_ID_WIDTH)
end

--- The width of a column that holds the ids of these stories.
---@param stories ralph.Story[]
---@return integer
function M.id_width(stories)
  return vim.iter(stories):fold(0, function(width, story)
    return math.max(width, vim.fn.strwidth(M.id(story.id)))
  end)
end

---@param state ralph.StoryState
---@return string
function M.icon(state)
  return require("ralph-loop.config").get().icons[state] or "·"
end

---@param story ralph.Story
---@return boolean
function M.needs_user(story)
  return story.state == "failed" or story.state == "blocked" or story.state == "held"
end

---@param status? ralph.Status
---@return ralph.Run?
function M.live_run(status)
  local run = status and status.run
  return run and run.state ~= "ended" and run or nil
end

--- `checked · 1a2b3c4 · 2 attempts · $0.42`
---@param story ralph.Story
---@return string
function M.story_facts(story)
  local is_first_enough = vim.list_contains({ "done", "queued", "running" }, story.state)
  return text.facts({
    story.evidence or false,
    story.commit ~= nil and story.commit:sub(1, 7),
    story.attempts > (is_first_enough and 1 or 0) and text.count(story.attempts, "attempt"),
    text.dollars(story.cost_usd, story.cost_estimated),
    story.reviewed == false and "unreviewed",
    story.too_big == true and "too big",
    story.proposal ~= nil and "has a proposal",
    story.state == "waiting" and story.reason or false,
  })
end

--- The command that moves on a story which needs the user.
---@param story ralph.Story
---@return string
function M.next_step(story)
  local subcommand = story.state == "blocked" and "steer" or "show"
  return (":Ralph %s %s"):format(subcommand, vim.fn.escape(story.id, " \\"))
end

--- `US-002 agent`
---@param job ralph.Job
---@return string
function M.job(job)
  return job.story and M.id(job.story) .. " " .. job.phase or job.phase
end

--- Why a run ended. The server words its advice for a terminal.
---@param run ralph.Run
---@return string
function M.ending(run)
  return ((run.message or run.reason or ""):gsub("`ralph%-loop run`", ":Ralph start"))
end

--- What a live run is doing.
---@param run ralph.Run
---@return string
function M.doing(run)
  if run.state == "waiting" then
    return run.wakes_at and "waiting until " .. text.clock(run.wakes_at) or "waiting"
  end
  local jobs = #run.jobs > 0 and table.concat(vim.tbl_map(M.job, run.jobs), ", ") or "running"
  return run.pausing and jobs .. ", then pausing" or jobs
end

---@param status ralph.Status
---@return string|false
local function needs_you(status)
  local count = status.needs_you
  return count > 0 and ("%d need%s you"):format(count, count == 1 and "s" or "")
end

--- `7 of 12 done · $1.20 · next US-008`
---@param status ralph.Status
---@return string
function M.summary(status)
  return text.facts({
    status.total > 0 and ("%d of %d done"):format(status.done, status.total),
    needs_you(status),
    status.pruned ~= nil and #status.pruned .. " pruned",
    status.unreviewed > 0 and status.unreviewed .. " unreviewed",
    text.dollars(status.cost_usd, status.cost_estimated),
    status.forecast_usd ~= nil and text.dollars(status.forecast_usd, true) .. " to go",
    status.next ~= nil and "next " .. M.id(status.next),
  })
end

--- `Ralph 2/5 · US-003 agent`
---@param status ralph.Status
---@return string
function M.brief(status)
  local run = M.live_run(status)
  return text.facts({
    status.total > 0 and ("Ralph %d/%d"):format(status.done, status.total) or "Ralph",
    run ~= nil and M.doing(run),
    needs_you(status),
  })
end

return M
