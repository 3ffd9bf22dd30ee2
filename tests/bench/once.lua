-- Requests each path in a file once, and exits at the last answer:
--   wrk -t1 -c64 -d300s -s once.lua http://127.0.0.1:PORT -- paths.txt
-- It prints the bytes of the bodies, and the time from the first request to the last answer. If an answer is lost,
-- wrk runs to its end and that line is missing.
local ffi = require("ffi")
ffi.cdef [[
  typedef struct { long seconds, nanoseconds; } moment;
  int clock_gettime(int clock, moment *now);
  void _exit(int status);
]]
local CLOCK_MONOTONIC = 1

local requests, answers, bytes, wrong_status, began = {}, 0, 0, 0, nil
local position = -1 -- wrk calls request() once to look at it, and does not send that one

local function microseconds()
  local now = ffi.new("moment")
  ffi.C.clock_gettime(CLOCK_MONOTONIC, now)
  return tonumber(now.seconds) * 1e6 + tonumber(now.nanoseconds) / 1e3
end

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
  requests[0] = requests[1]
end

function request()
  position = position + 1
  if position == 1 then
    began = microseconds()
  end
  return requests[position] or "" -- which leaves the connection idle
end

function response(status, _, body)
  answers, bytes = answers + 1, bytes + #body
  if status ~= 200 then
    wrong_status = wrong_status + 1
  end
  if answers == #requests then
    io.write(string.format("requests=%d bytes=%.0f us=%.0f wrong_status=%d\n",
      answers, bytes, microseconds() - began, wrong_status))
    io.flush()
    ffi.C._exit(0)
  end
end
