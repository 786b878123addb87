-- Every operation on the state, as one script, so that each is atomic.
-- KEYS: the scope's own hash, its records, and the index of scopes.
local state, records, scopes = KEYS[1], KEYS[2], KEYS[3]
local operation, scope, lifetime, prefix = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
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

-- A collection holds the items of all scopes, each under the name `scope key`, in three keys:
--   data    a hash of the items. Its field `bytes` is their total size, and `place <name>` says
--           when each was put. An item with no place counts as older than all that have one.
--   order   the names, by when each was last used
--   expiry  the names of those that expire, by when
local function collection(kind)
  local key = prefix .. ':' .. kind
  return {data = key, order = key .. ':order', expiry = key .. ':expiry'}
end

-- A reset must find every collection. These two are always looked at, and a set lists the others.
local usual_kinds, other_kinds = {responses = true, buckets = true}, prefix .. ':kinds'

local function forget(from, name)
  local size = call('HSTRLEN', from.data, name)
  if size > 0 then
    call('HINCRBY', from.data, 'bytes', -size)
    call('HDEL', from.data, name, 'place ' .. name)
  end
  call('ZREM', from.order, name)
  call('ZREM', from.expiry, name)
end

local function unexpired(kind)
  local from = collection(kind)
  for _, name in ipairs(call('ZRANGEBYSCORE', from.expiry, '-inf', now)) do forget(from, name) end
  return from
end

local function write(kind, name, value, most, most_bytes)
  local into = collection(kind)
  call('HINCRBY', into.data, 'bytes', #value - call('HSTRLEN', into.data, name))
  call('HSET', into.data, name, value)
  call('ZADD', into.order, now, name)
  while call('ZCARD', into.order) > tonumber(most)
    or tonumber(call('HGET', into.data, 'bytes')) > tonumber(most_bytes) do
    local oldest = call('ZRANGE', into.order, 0, 0)[1]
    if not oldest then break end
    forget(into, oldest)
  end
  if not usual_kinds[kind] then call('SADD', other_kinds, kind) end
  keep(into.data, into.order, into.expiry, other_kinds)
end

local function names_in_scope(from)
  local names = {}
  for _, name in ipairs(call('ZRANGE', from.order, 0, -1)) do
    if name:sub(1, #scope + 1) == scope .. ' ' then names[#names + 1] = name end
  end
  return names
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

function operations.put(kind, key, value, seconds, most, most_bytes)
  local into, name = unexpired(kind), scope .. ' ' .. key
  forget(into, name)
  call('HSET', into.data, 'place ' .. name, call('HINCRBY', into.data, 'places', 1))
  if seconds ~= '' then call('ZADD', into.expiry, now + seconds, name) end
  write(kind, name, value, most, most_bytes)
end

function operations.get(kind, key)
  local from, name = unexpired(kind), scope .. ' ' .. key
  call('ZADD', from.order, 'XX', now, name)
  return call('HGET', from.data, name)
end

function operations.items(kind, limit, after)
  local from, places = unexpired(kind), {}
  local names = names_in_scope(from)
  for _, name in ipairs(names) do
    places[name] = tonumber(call('HGET', from.data, 'place ' .. name) or 0)
  end
  table.sort(names, function(a, b)
    if places[a] == places[b] then return a < b end
    return places[a] < places[b]
  end)
  local found, started = {}, after == nil
  for _, name in ipairs(names) do
    local key = name:sub(#scope + 2)
    if started and #found < tonumber(limit) then
      found[#found + 1] = {key, call('HGET', from.data, name)}
    end
    started = started or key == after
  end
  return found
end

function operations.swap(kind, key, digest, value, most, most_bytes)
  local name = scope .. ' ' .. key
  local before = call('HGET', unexpired(kind).data, name)
  if not before or redis.sha1hex(before) ~= digest then return 0 end
  write(kind, name, value, most, most_bytes)
  return 1
end

function operations.delete(kind, key)
  local from, name = unexpired(kind), scope .. ' ' .. key
  local value = call('HGET', from.data, name)
  forget(from, name)
  return value
end

function operations.draw(key, draws, time, force, most)
  local name = scope .. ' ' .. key
  time, draws = tonumber(time), cjson.decode(draws)
  local before = cjson.decode(call('HGET', collection('buckets').data, name) or '[]')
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
  write('buckets', name, cjson.encode(after), most, 2 ^ 40)
  return {granted and 1 or 0, {unpack(after, 2)}}
end

function operations.reset()
  call('DEL', state, records)
  call('ZREM', scopes, scope)
  local kinds = call('SMEMBERS', other_kinds)
  for kind in pairs(usual_kinds) do kinds[#kinds + 1] = kind end
  for _, kind in ipairs(kinds) do
    local from = collection(kind)
    for _, name in ipairs(names_in_scope(from)) do forget(from, name) end
  end
end

return operations[operation](unpack(ARGV, 5))
