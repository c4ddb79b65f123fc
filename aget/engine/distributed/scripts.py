"""The Lua scripts that change a job in Redis, each in one atomic step.

Under `aget:{NAME}:` a job has these keys:

- `state`: its options, `identity`, scope, and how many targets are `scheduled`.
- `seen`, `refused`, `passed`, `views`: the duplicate filter, and the links that are not scheduled.
- `host:HOST`: a host's waiting targets by number. `hosts` has each of these by its first number.
- `queue`: targets that a worker has yet to sort into those, since Lua cannot parse a URL.
- `leases`: each target in flight, with its worker.
- `worker:ID`, `turn:HOST`, `pause:HOST`: they expire when a worker is dead, and when a host may be asked.
"""

from aget.crawling.traversal import VIEW_ROUNDS
from aget.engine.distributed.connection import LOST, TURNED_BACK

KEYS = ("state", "seen", "queue", "leases", "refused", "passed", "views", "hosts")
# In place of a reason, before a key: the link goes last if that key is known.
VIEW_OF = "view of "

_NAMES = f"""local {", ".join(KEYS)} = unpack(KEYS)
local prefix = string.sub(state, 1, -#'state' - 1)
"""
# ARGV: the options, and an identity for a job that has none. The first format is this one with all its
# targets in `queue`. Its workers check `id` before each change, so an empty one shuts them out.
OPEN = f"""{_NAMES}
local earlier = redis.call('HGET', state, 'id')
redis.call('HSETNX', state, 'identity', earlier ~= '' and earlier or ARGV[2])
redis.call('HSET', state, 'id', '', 'options', ARGV[1])
redis.call('DEL', prefix .. 'workers')
return redis.call('HGET', state, 'identity')"""

# Before each script below. A Redis that restarted empty would else look like a finished job, and one that
# went back to a snapshot would give out page numbers again.
PRELUDE = f"""{_NAMES}
local identity, worker, highest = table.remove(ARGV, 1), table.remove(ARGV, 1), table.remove(ARGV, 1)
local lost = '{LOST} job'
if redis.call('HGET', state, 'identity') ~= identity then return redis.error_reply(lost) end
local count = tonumber(redis.call('HGET', state, 'scheduled') or 0)
if count <= tonumber(highest) then return redis.error_reply('{TURNED_BACK} job') end
local function rank(host)
  local first = redis.call('ZRANGE', prefix .. 'host:' .. host, 0, 0, 'WITHSCORES')[2]
  if first then redis.call('ZADD', hosts, first, host) else redis.call('ZREM', hosts, host) end
end
local function enqueue(host, target)
  redis.call('ZADD', prefix .. 'host:' .. host, string.match(target, '%d+'), target)
  rank(host)
end
local function requeue(is_due)
  local held = redis.call('HGETALL', leases)
  for i = 1, #held, 2 do
    if is_due(held[i], held[i + 1]) then
      redis.call('HDEL', leases, held[i])
      redis.call('LPUSH', queue, held[i])
    end
  end
end
local function set_of(list)
  local members = {{}}
  for _, member in ipairs(list) do members[member] = true end
  return members
end
local function views_due()
  local room = math.max(0, tonumber(redis.call('HGET', state, 'limit') or 0) - count)
  return math.min(redis.call('LLEN', views), math.ceil(room / {VIEW_ROUNDS}))
end
"""
# ARGV: how many targets there are in all, then each one's host and JSON.
SEED = """
for i = 2, #ARGV, 2 do
  if redis.call('SADD', seen, ARGV[i + 1]) == 1 then enqueue(ARGV[i], ARGV[i + 1]) end
end
redis.call('HSETNX', state, 'scheduled', ARGV[1])"""
# ARGV: the limit, then for each link its key, its reason for refusal or "", its host, and its JSON after
# the number.
ADMIT = f"""
for i = 2, #ARGV, 4 do
  if redis.call('SADD', seen, ARGV[i]) == 1 then
    local reason = ARGV[i + 1]
    if string.sub(reason, 1, {len(VIEW_OF)}) == '{VIEW_OF}' then
      reason = redis.call('SISMEMBER', seen, string.sub(reason, {len(VIEW_OF) + 1})) == 1 and 'view' or ''
    end
    if reason == '' and count >= tonumber(ARGV[1]) then reason = 'limit' end
    if reason == '' then
      enqueue(ARGV[i + 2], '[' .. count .. ',' .. ARGV[i + 3])
      count = count + 1
    elseif reason == 'view' then
      redis.call('RPUSH', views, ARGV[i + 3])
    elseif reason ~= 'alias' then
      redis.call('HINCRBY', refused, reason, 1)
    end
  end
end
redis.call('HSET', state, 'limit', ARGV[1], 'scheduled', count)"""
# ARGV: the host and JSON of the first targets of `queue`, unless another worker has been quicker.
SORT = """
for i = 1, #ARGV, 2 do
  if redis.call('LINDEX', queue, 0) == ARGV[i + 1] then enqueue(ARGV[i], redis.call('LPOP', queue)) end
end"""
# ARGV: whether to leave at once if `queue` wants sorting, then the hosts to pass over.
# Views have their turn when no page waits, and none is in flight that could add one.
TAKE = """
local sorts_first = table.remove(ARGV, 1) == '1'
if redis.call('EXISTS', hosts, queue, leases) == 0 then
  for number = count, count + views_due() - 1 do
    redis.call('RPUSH', queue, '[' .. number .. ',' .. redis.call('LPOP', views))
    redis.call('HSET', state, 'scheduled', number + 1)
  end
end
if sorts_first and redis.call('EXISTS', queue) == 1 then return 'unsorted' end
local busy = set_of(ARGV)
for _, host in ipairs(redis.call('ZRANGE', hosts, 0, #ARGV)) do
  if not busy[host] then
    local target = redis.call('ZPOPMIN', prefix .. 'host:' .. host)[1]
    rank(host)
    if not target then return redis.error_reply(lost) end
    redis.call('HSET', leases, target, worker)
    return {target, redis.call('HGET', state, 'scope')}
  end
end"""
FINISH = "redis.call('HDEL', leases, ARGV[1])"
# ARGV: the leases that the worker knows of.
GIVE_BACK = """
local kept = set_of(ARGV)
requeue(function(target, holder) return holder == worker and not kept[target] end)"""
# ARGV: for how many seconds. Gives whether the worker counted as alive.
RENEW = """
local was_alive = redis.call('EXISTS', prefix .. 'worker:' .. worker)
redis.call('SET', prefix .. 'worker:' .. worker, '', 'EX', ARGV[1])
return was_alive"""
RECLAIM = "requeue(function(_, holder) return redis.call('EXISTS', prefix .. 'worker:' .. holder) == 0 end)"
# ARGV: for how many seconds a finished job is kept.
LEAVE = """
redis.call('DEL', prefix .. 'worker:' .. worker)
requeue(function(_, holder) return holder == worker end)
if redis.call('EXISTS', hosts, queue, leases) + views_due() == 0 then
  for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, ARGV[1]) end
end"""
PROGRESS = "return {count, redis.call('EXISTS', hosts, queue, leases) + views_due()}"
SET_SCOPE = "redis.call('HSET', state, 'scope', ARGV[1])"
# ARGV: each link's key and reason.
PASS_OVER = "redis.call('HSET', passed, unpack(ARGV))"

# ARGV: a host, and milliseconds. These give milliseconds too, by Redis's own clock.
PAUSED_FOR = "return math.max(0, redis.call('PTTL', prefix .. 'pause:' .. ARGV[1]))"
PAUSE = """
local pause = prefix .. 'pause:' .. ARGV[1]
if redis.call('PTTL', pause) < tonumber(ARGV[2]) then redis.call('SET', pause, '', 'PX', ARGV[2]) end"""
CLAIM_TURN = """
local turn = prefix .. 'turn:' .. ARGV[1]
local wait = math.max(redis.call('PTTL', turn), redis.call('PTTL', prefix .. 'pause:' .. ARGV[1]))
if wait >= 0 then return wait + 1 end
if ARGV[2] ~= '0' then redis.call('SET', turn, '', 'PX', ARGV[2]) end
return 0"""
