-- Every operation on the state, as one script, so that each is atomic.
-- KEYS: the scope's own hash and its records; then the index of scopes, and two bounded tables.
local state, records, scopes = KEYS[1], KEYS[2], KEYS[3]
local responses = {data = KEYS[4], order = KEYS[5]}
local buckets = {data = KEYS[6], order = KEYS[7]}
local operation, scope, lifetime = ARGV[1], ARGV[2], tonumber(ARGV[3])
local call = redis.call
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6

local function keep(...)
  for _, key in ipairs({...}) do call('EXPIRE', key, lifetime) end
end

local function open(most)
  call('ZREMRANGEBYSCORE', scopes, '-inf', now - lifetime)
  if scope ~= '' then
    if not call('ZSCORE', scopes, scope) and call('ZCARD', scopes) >= tonumber(most) then
      return false
    end
    call('ZADD', scopes, now, scope)
  end
  return true
end

-- A table's entries are named `scope key`. Its field `bytes` holds their total size.
local function forget(from, name)
  local size = call('HSTRLEN', from.data, name)
  if size > 0 then
    call('HINCRBY', from.data, 'bytes', -size)
    call('HDEL', from.data, name)
  end
  call('ZREM', from.order, name)
end

local function put(into, name, value, most, most_bytes)
  forget(into, name)
  call('HSET', into.data, name, value)
  call('HINCRBY', into.data, 'bytes', #value)
  call('ZADD', into.order, now, name)
  while call('ZCARD', into.order) > tonumber(most)
    or tonumber(call('HGET', into.data, 'bytes')) > tonumber(most_bytes) do
    local oldest = call('ZRANGE', into.order, 0, 0)[1]
    if not oldest then break end
    forget(into, oldest)
  end
  keep(into.data, into.order)
end

local operations = {}

function operations.begin(most)
  if not open(most) then return false end
  local index = call('HINCRBY', state, 'calls', 1)
  keep(state, records, scopes)
  return {index, call('HGET', state, 'digest') or ''}
end

function operations.claim(rule, times)
  local hits = tonumber(call('HGET', state, 'hit:' .. rule) or 0)
  if times ~= '' and hits >= tonumber(times) then return 0 end
  call('HINCRBY', state, 'hit:' .. rule, 1)
  keep(state)
  return hits + 1
end

function operations.counts()
  local found = {}
  for _, name in ipairs(call('HKEYS', state)) do
    if name:sub(1, 4) == 'hit:' then
      found[#found + 1] = {name:sub(5), call('HGET', state, name)}
    end
  end
  return found
end

function operations.add_record(index, record, limit)
  call('ZADD', records, index, record)
  call('ZREMRANGEBYRANK', records, 0, -limit - 1)
  keep(records)
end

-- A record starts with its owner's mark, so a call from before a reset cannot replace a later one.
function operations.update_record(index, record, mark)
  for _, old in ipairs(call('ZRANGEBYSCORE', records, index, index)) do
    if old:sub(1, #mark) == mark then
      call('ZREM', records, old)
      call('ZADD', records, index, record)
      keep(records)
    end
  end
end

function operations.records(after)
  return call('ZRANGEBYSCORE', records, '(' .. after, '+inf')
end

function operations.rules()
  return {call('HGET', state, 'digest') or '', call('HGET', state, 'rules') or '[]'}
end

function operations.swap_rules(most, expected, digest, rules, dropped)
  if not open(most) then return false end
  if (call('HGET', state, 'digest') or '') ~= expected then return 0 end
  call('HSET', state, 'digest', digest, 'rules', rules)
  for _, rule in ipairs(cjson.decode(dropped)) do call('HDEL', state, 'hit:' .. rule) end
  keep(state, scopes)
  return 1
end

function operations.put_response(key, value, most, most_bytes)
  put(responses, scope .. ' ' .. key, value, most, most_bytes)
end

function operations.get_response(key, delete)
  local name = scope .. ' ' .. key
  local value = call('HGET', responses.data, name)
  if delete == '1' then forget(responses, name) else call('ZADD', responses.order, 'XX', now, name) end
  return value
end

function operations.draw(key, draws, time, force, most)
  local name = scope .. ' ' .. key
  time, draws = tonumber(time), cjson.decode(draws)
  local before = cjson.decode(call('HGET', buckets.data, name) or '[]')
  local since = tonumber(before[1]) or time
  local levels, granted = {}, true
  for at, draw in ipairs(draws) do
    local refill = math.max(0, time - since) / 60 * draw.limit
    levels[at] = math.min(draw.limit, (tonumber(before[at + 1]) or draw.limit) + refill)
    granted = granted and (force == '1' or levels[at] >= draw.amount)
  end
  -- As text, since Redis would round numbers off.
  local after = {string.format('%.17g', math.max(time, since))}
  for at, draw in ipairs(draws) do
    after[at + 1] = string.format('%.17g', levels[at] - (granted and draw.amount or 0))
  end
  put(buckets, name, cjson.encode(after), most, 2 ^ 40)
  return {granted and 1 or 0, {unpack(after, 2)}}
end

function operations.reset()
  call('DEL', state, records)
  call('ZREM', scopes, scope)
  for _, from in ipairs({responses, buckets}) do
    for _, name in ipairs(call('ZRANGE', from.order, 0, -1)) do
      if name:sub(1, #scope + 1) == scope .. ' ' then forget(from, name) end
    end
  end
end

return operations[operation](unpack(ARGV, 4))
