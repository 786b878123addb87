-- The files of this folder are joined into one script, so that each operation is atomic.
-- This one comes first. It has what they all use, and a scope's calls, hits, rules and settings.
-- KEYS: the scope's own hash, and the index of scopes.
local state, scopes = KEYS[1], KEYS[2]
local operation, scope, lifetime, prefix = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local call = redis.call
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6
local operations = {}

local function key_of(what, owner)
  return prefix .. ':' .. what .. ':' .. owner
end

local function keep(...)
  for _, key in ipairs({...}) do call('EXPIRE', key, lifetime) end
end

local function number_at(hash, field)
  return tonumber(call('HGET', hash, field) or 0)
end

-- A scope's hash says exactly how much it uses of each resource. A ledger ranks the scopes by that,
-- and has their sum as `total`. It rounds down to a step, so that most calls need not write to it.
local steps = {records = 4096, rules = 1, hits = 16}

local function in_ledger(resource, owner)
  return tonumber(call('ZSCORE', key_of('usage', resource), owner) or 0)
end

local function enter(resource, owner, amount)
  local ledger = key_of('usage', resource)
  amount = amount - amount % steps[resource]
  local change = amount - in_ledger(resource, owner)
  if change == 0 then return end
  if amount == 0 then call('ZREM', ledger, owner) else call('ZADD', ledger, amount, owner) end
  if tonumber(call('ZINCRBY', ledger, change, 'total')) <= 0 then call('DEL', ledger) end
  keep(ledger)
end

local function use(resource, owner, change)
  local hash, field = key_of('state', owner), 'used:' .. resource
  local amount = math.max(0, number_at(hash, field) + change)
  call('HSET', hash, field, amount)
  keep(hash)
  enter(resource, owner, amount)
end

-- What all scopes use, with this one's share not rounded.
local function used_in_all(resource)
  local others = in_ledger(resource, 'total') - in_ledger(resource, scope)
  return others + number_at(state, 'used:' .. resource)
end

local function free(owner)
  call('UNLINK', key_of('state', owner), key_of('records', owner), key_of('details', owner))
  call('ZREM', scopes, owner)
  for resource in pairs(steps) do enter(resource, owner, 0) end
end

local function has_room(most)
  return scope == '' or call('ZSCORE', scopes, scope)
    or call('ZCOUNT', scopes, now - lifetime, '+inf') < tonumber(most)
end

-- A full Redis refuses a script only at its first write, and only if that write adds something.
-- So this, which also removes things, comes after such a write.
local function mark_as_used()
  if scope ~= '' then call('ZADD', scopes, now, scope) end
  for _, idle in ipairs(call('ZRANGEBYSCORE', scopes, '-inf', now - lifetime, 'LIMIT', 0, 100)) do
    free(idle)
  end
  keep(state, scopes, key_of('records', scope), key_of('details', scope))
  for resource in pairs(steps) do keep(key_of('usage', resource)) end
end

function operations.begin(most)
  if not has_room(most) then return false end
  local index = call('HINCRBY', state, 'calls', 1)
  if index == 1 then call('HSET', state, 'since', string.format('%d%06d', clock[1], clock[2])) end
  mark_as_used()
  local digest, settings = unpack(call('HMGET', state, 'digest', 'settings'))
  return {index, digest or '', settings or ''}
end

function operations.set_settings(most, settings)
  if not has_room(most) then return false end
  call('HSET', state, 'settings', settings)
  mark_as_used()
  return true
end

function operations.scope_names()
  return call('ZREVRANGEBYSCORE', scopes, '+inf', now - lifetime)
end

function operations.scopes(...)
  local found = {}
  for at, owner in ipairs({...}) do
    local fields = call('HMGET', key_of('state', owner), 'calls', 'since', 'settings')
    local records = key_of('records', owner)
    local count, oldest = call('ZCARD', records), call('ZRANGE', records, 0, 0, 'WITHSCORES')[2]
    found[at] = {tonumber(fields[1] or 0), count, tonumber(oldest or 0), fields[2] or '0', fields[3] or ''}
  end
  return found
end

function operations.claim(rule, times, most)
  local hits = number_at(state, 'hit:' .. rule)
  if times ~= '' and hits >= tonumber(times) then return 0 end
  if hits == 0 then
    if used_in_all('hits') >= tonumber(most) then return false end
    use('hits', scope, 1)
  end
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

function operations.digest()
  return call('HGET', state, 'digest') or ''
end

function operations.rules()
  return {operations.digest(), call('HGET', state, 'rules') or '[]'}
end

function operations.swap_rules(most, expected, digest, rules, dropped, size, most_bytes)
  if not has_room(most) then return 'too many scopes' end
  if operations.digest() ~= expected then return 'changed' end
  local growth = size - number_at(state, 'used:rules')
  if growth > 0 and used_in_all('rules') + growth > tonumber(most_bytes) then return 'no room' end
  call('HSET', state, 'digest', digest, 'rules', rules)
  use('rules', scope, growth)
  local lost = 0
  for _, rule in ipairs(cjson.decode(dropped)) do
    lost = lost + call('HDEL', state, 'hit:' .. rule)
  end
  use('hits', scope, -lost)
  mark_as_used()
  return 'done'
end
