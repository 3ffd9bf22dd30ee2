-- Requests the paths in a file, one a line, round and round:
--   wrk -t1 -c64 -d2s -s cycle.lua http://127.0.0.1:PORT -- paths.txt [STATUS]
-- By itself wrk only counts the statuses of 400 and above. With STATUS, each answer is compared with it. That slows
-- wrk down, so such a run is not one to time.
local requests, position, threads = {}, 0, {}
wrong_status = 0 -- global, so that done() can read it from each thread

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
  local expected = tonumber(args[2])
  if expected then
    response = function(status)
      if status ~= expected then
        wrong_status = wrong_status + 1
      end
    end
  end
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function done(summary, latency)
  local e, wrong = summary.errors, 0
  for _, thread in ipairs(threads) do
    wrong = wrong + thread:get("wrong_status")
  end
  io.write(string.format("requests=%d bytes=%.0f us=%.0f error_status=%d wrong_status=%d socket_errors=%d p99_us=%d\n",
    summary.requests, summary.bytes, summary.duration, e.status, wrong, e.connect + e.read + e.write + e.timeout,
    latency:percentile(99)))
end
