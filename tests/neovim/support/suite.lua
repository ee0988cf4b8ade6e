--- Runs tests as they are declared.
local Terminal = require("support.terminal")

local suite = { passed = 0, failed = 0 }

function suite.test(name, body)
  if not name:find(vim.env.ONLY or "", 1, true) then
    return
  end
  local started = vim.uv.hrtime()
  local ok, failure = xpcall(body, debug.traceback)
  Terminal.close_all()
  local seconds = (vim.uv.hrtime() - started) / 1e9
  io.write(("%-4s %s (%.1f s)\n"):format(ok and "ok" or "FAIL", name, seconds))
  io.write(ok and "" or failure .. "\n")
  io.flush()
  local tally = ok and "passed" or "failed"
  suite[tally] = suite[tally] + 1
end

function suite.equal(actual, expected)
  assert(
    actual == expected,
    ("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual))
  )
end

function suite.contains(text, words)
  assert(text:find(words, 1, true), ("expected %q in\n%s"):format(words, text))
end

return suite
