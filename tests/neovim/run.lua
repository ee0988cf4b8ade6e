-- From the repository's root: nvim --clean -l tests/neovim/run.lua FILE...
-- ONLY=words runs the tests whose name has those words.
package.path = "tests/neovim/?.lua;" .. package.path

local suite = require("support.suite")

for _, file in ipairs(arg) do
  dofile(file)
end
io.write(("%d passed, %d failed\n"):format(suite.passed, suite.failed))
os.exit((suite.failed == 0 and suite.passed > 0) and 0 or 1)
