--- The panel of a review: a story's criteria, files and attempts.
local highlights = require("ralph-loop.ui.highlights")
local text = require("ralph-loop.text")
local words = require("ralph-loop.words")

local M = {}

local MAX_OUTPUT_LINES = 12

--- What a line leads to.
---@alias ralph.Link { file?: integer, attempt?: integer }
---@alias ralph.AddLink fun(line: ralph.Line, link?: ralph.Link)

---@param passed boolean
---@return ralph.Chunk
local function verdict(passed)
  return passed and { "✓ ", "RalphSuccess" } or { "✗ ", "RalphFailure" }
end

---@param add ralph.AddLink
---@param title string
local function add_heading(add, title)
  add({})
  add({ { title, "RalphTitle" } })
end

---@param add ralph.AddLink
---@param prose? string
---@param group? string
local function add_prose(add, prose, group)
  for _, row in ipairs(text.lines(prose or "")) do
    add({ { row, group } })
  end
end

---@param add ralph.AddLink
---@param output? string
local function add_output(add, output)
  local rows = text.lines(output or "")
  for index = math.max(1, #rows - MAX_OUTPUT_LINES + 1), #rows do
    add({ { "    " .. rows[index], "RalphDim" } })
  end
end

---@param add ralph.AddLink
---@param title string
---@param remarks ralph.Remark[]
local function add_remarks(add, title, remarks)
  if #remarks > 0 then
    add_heading(add, title)
  end
  for _, remark in ipairs(remarks) do
    add({ { "! " .. (remark.path and remark.path .. ": " or "") .. remark.what, "RalphWarning" } })
  end
end

---@param add ralph.AddLink
---@param story ralph.Details
local function add_criteria(add, story)
  if #story.criteria + #story.verify > 0 then
    add_heading(add, "Criteria")
  end
  for _, criterion in ipairs(story.criteria) do
    local finding = criterion.finding
    add({ finding and verdict(finding.met) or { "• ", "RalphDim" }, { criterion.text } })
    if finding and finding.note ~= "" then
      add({ { "  reviewer: " .. finding.note, "RalphDim" } })
    end
  end
  for _, finding in ipairs(story.findings or {}) do
    if not finding.criterion then
      add({ verdict(finding.met), { "reviewer: " .. finding.note } })
    end
  end
  for _, command in ipairs(story.verify) do
    add({ { "$ ", "RalphDim" }, { command } })
  end
end

---@param add ralph.AddLink
---@param diff ralph.Diff
---@param current? integer
local function add_files(add, diff, current)
  add_heading(add, diff.attempt and "Files of attempt " .. diff.attempt or "Files")
  for index, file in ipairs(diff.files) do
    add({
      { index == current and "▸ " or "  ", "RalphKey" },
      { file.path, file.role == "record" and "RalphDim" or nil },
      { " +" .. file.added, "RalphSuccess" },
      { " -" .. file.removed, "RalphFailure" },
      { (file.role == "check" or file.role == "test") and "  " .. file.role or "", "RalphDim" },
    }, { file = index })
  end
end

---@param add ralph.AddLink
---@param attempt ralph.Attempt
local function add_checks(add, attempt)
  for _, check in ipairs(attempt.checks) do
    add({ { "  " }, verdict(check.passed), { check.command } })
    add_output(add, check.output)
  end
  if attempt.checked_commit then
    add({ { "  checked on " .. attempt.checked_commit:sub(1, 7), "RalphDim" } })
  end
end

---@param add ralph.AddLink
---@param attempt ralph.Attempt
---@param is_current boolean
local function add_attempt(add, attempt, is_current)
  local group = not attempt.outcome and "RalphRunning"
    or attempt.outcome == "verified" and "RalphSuccess"
    or attempt.charged and "RalphFailure"
    or "RalphWarning"
  local facts = text.facts({
    attempt.model or attempt.agent,
    text.dollars(attempt.cost_usd, attempt.estimated),
    attempt.outcome ~= nil and not attempt.charged and "not counted",
  })
  add({
    { is_current and "▸ " or "  ", "RalphKey" },
    { attempt.number .. ". " },
    { (attempt.outcome or "under way"):gsub("_", " "), group },
    { "  " .. facts, "RalphDim" },
  }, { attempt = attempt.number })
  if is_current and #attempt.checks > 0 then
    add_checks(add, attempt)
  elseif attempt.summary ~= "" then
    add({ { "  " .. attempt.summary, "RalphDim" } }, { attempt = attempt.number })
  end
end

---@param story ralph.Details
---@param file? integer The file of its diff that is shown.
---@return ralph.Line[]
---@return table<integer, ralph.Link> links By line, from 1.
function M.render(story, file)
  local lines, links = {}, {}
  ---@type ralph.AddLink
  local function add(line, link)
    table.insert(lines, line)
    links[#lines] = link
  end

  local group = highlights.of_state(story.state)
  add({ { words.id(story.id), "RalphId" }, { " " .. story.title, "RalphTitle" } })
  add({
    { words.icon(story.state) .. " " .. story.state, group },
    { "  " .. words.story_facts(story), "RalphDim" },
  })
  add_prose(add, story.state ~= "waiting" and story.reason or nil, group)
  add_prose(add, story.contradiction, "RalphWarning")
  -- A check that failed after the story was done belongs to no attempt.
  add_output(add, story.contradiction and story.failure and story.failure.output)
  if vim.trim(story.description) ~= "" and story.description ~= story.title then
    add({})
    add_prose(add, story.description)
  end

  local current = story.history[story.diff and story.diff.attempt or #story.history]
  add_remarks(add, "Edits that weaken the checks", current and current.suspicions or {})
  add_remarks(add, "Look at", current and current.remarks or {})
  add_criteria(add, story)
  if story.diff then
    add_files(add, story.diff, file)
  end
  add_heading(add, #story.history > 0 and "Attempts" or "No attempts yet")
  for _, attempt in ipairs(story.history) do
    add_attempt(add, attempt, attempt == current)
  end
  if #story.dependents > 0 then
    add_heading(add, "Built on by")
    add_prose(add, table.concat(story.dependents, ", "))
  end
  return lines, links
end

return M
