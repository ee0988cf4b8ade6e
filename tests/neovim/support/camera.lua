--- Photographs a terminal: attaches an xterm to it under Xvfb, and saves the window as a PNG.

local XTERM = "xterm -u8 -fa 'DejaVu Sans Mono' -fs 11 -b 10 -bw 0 -bg '#14161b' -fg '#e0e2ea'"

-- Two equal frames in a row mean that xterm has finished drawing.
local SHOOT = [[
until tmux -S "$1" list-clients | grep -q .; do sleep 0.1; done
frame() { xwd -silent -name camera | xwdtopnm -quiet | pamdepth 255 > "$HOME/$1.ppm"; }
until frame a && sleep 0.5 && frame b && cmp -s "$HOME/a.ppm" "$HOME/b.ppm"; do :; done
pnmquant -quiet 128 "$HOME/b.ppm" | pnmtopng -compression 9 > "$2"
]]

return function(terminal, path)
  local display
  local xvfb = vim.system({ "Xvfb", "-displayfd", "1", "-screen", "0", "1800x1200x24" }, {
    stdout = function(_, number)
      display = display or number and ":" .. vim.trim(number)
    end,
  })
  assert(
    vim.wait(30000, function()
      return display ~= nil
    end),
    "Xvfb did not start"
  )

  local size = vim.trim(terminal:tmux("display", "-p", "#{window_width}x#{window_height}"))
  local attach = ('exec %s -T camera -geometry %s -e tmux -u -T RGB -S "$1" attach'):format(
    XTERM,
    size
  )
  local options = { env = { DISPLAY = display } }
  terminal:tmux("set", "status", "off")
  local xterm = vim.system({ "sh", "-c", attach, "sh", terminal.socket }, options)
  local shot = vim.system({ "sh", "-c", SHOOT, "sh", terminal.socket, path }, options):wait(60000)
  xterm:kill("sigterm")
  xvfb:kill("sigterm")
  xvfb:wait()
  assert(shot.code == 0, shot.stderr)
end
