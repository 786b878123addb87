-- A collection holds the items of all scopes, each under the name `scope key`, in three keys:
--   order   the names, by when each was last used
--   expiry  the names of those that expire, by when
--   data    a hash of the items, with these other fields:
--     bytes               the size of all items and links
--     holds <name>        the id of the link that an item holds
--     link <scope> <id>   a link's data
--     about <scope> <id>  how many items and links hold it, its size, and its parent's id
--     links <scope>       the size of a scope's links
local function collection(kind)
  local key = prefix .. ':' .. kind
  return {data = key, order = key .. ':order', expiry = key .. ':expiry'}
end

-- A reset must find every collection. These two are always looked at, and two sets list the others.
local usual_kinds, other_kinds = {responses = true, buckets = true}, prefix .. ':kinds'
local lasting_kinds = prefix .. ':lasting-kinds'

local function owner_of(name)
  return name:match('^%x*')
end

local function about(from, owner, id)
  local text = call('HGET', from.data, 'about ' .. owner .. ' ' .. id)
  if not text then return end
  local holders, size, parent = text:match('^(%d+) (%d+) (.*)$')
  return {holders = tonumber(holders), size = tonumber(size), parent = parent}
end

local function set_about(into, owner, id, link)
  local text = link.holders .. ' ' .. link.size .. ' ' .. link.parent
  call('HSET', into.data, 'about ' .. owner .. ' ' .. id, text)
end

local function count_links(from, owner, change)
  call('HINCRBY', from.data, 'bytes', change)
  if call('HINCRBY', from.data, 'links ' .. owner, change) == 0 then
    call('HDEL', from.data, 'links ' .. owner)
  end
end

-- Lets go of a link, and so of each one before it that nothing else holds. Gives the bytes freed.
local function release(from, owner, id)
  local freed, link = 0, about(from, owner, id)
  while link and link.holders == 1 do
    call('HDEL', from.data, 'link ' .. owner .. ' ' .. id, 'about ' .. owner .. ' ' .. id)
    freed, id = freed + link.size, link.parent
    link = about(from, owner, id)
  end
  if link then
    link.holders = link.holders - 1
    set_about(from, owner, id, link)
  end
  if freed > 0 then count_links(from, owner, -freed) end
  return freed
end

-- Gives the bytes freed.
local function forget(from, name)
  local size, held = call('HSTRLEN', from.data, name), call('HGET', from.data, 'holds ' .. name)
  call('ZREM', from.order, name)
  call('ZREM', from.expiry, name)
  if size > 0 then
    call('HINCRBY', from.data, 'bytes', -size)
    call('HDEL', from.data, name, 'holds ' .. name)
  end
  return size + (held and release(from, owner_of(name), held) or 0)
end

local function unexpired(kind)
  local from = collection(kind)
  for _, name in ipairs(call('ZRANGEBYSCORE', from.expiry, '-inf', now)) do forget(from, name) end
  return from
end

-- What each scope has, in bytes or in items, with the names that it could lose, oldest first.
local function shares_of(from, in_bytes, spared)
  local shares, by_owner = {}, {}
  for _, name in ipairs(call('ZRANGE', from.order, 0, -1)) do
    local owner = owner_of(name)
    local share = by_owner[owner]
    if not share then
      local size = in_bytes and number_at(from.data, 'links ' .. owner) or 0
      share = {names = {}, next = 1, size = size}
      shares[#shares + 1], by_owner[owner] = share, share
    end
    share.size = share.size + (in_bytes and call('HSTRLEN', from.data, name) or 1)
    if name ~= spared then share.names[#share.names + 1] = name end
  end
  return shares
end

-- As eviction.py does it: from the largest scope, until a hundredth of the limit is free.
local function evict(from, in_bytes, total, limit, spared)
  if total <= limit then return end
  local shares = shares_of(from, in_bytes, spared)
  while total > limit - math.floor(limit / 100) do
    local largest
    for _, share in ipairs(shares) do
      if share.names[share.next] and (not largest or share.size > largest.size) then
        largest = share
      end
    end
    if not largest then break end
    local bytes = forget(from, largest.names[largest.next])
    local freed = in_bytes and bytes or 1
    total, largest.size, largest.next = total - freed, largest.size - freed, largest.next + 1
  end
  if total > limit then forget(from, spared) end
end

-- Only a lasting collection is ever full. Any other makes room.
local function is_full(into, name, value, most, most_bytes, lasts)
  if lasts == '0' then return false end
  local items = call('ZCARD', into.order) + 1 - call('HEXISTS', into.data, name)
  local bytes = number_at(into.data, 'bytes') + #value - call('HSTRLEN', into.data, name)
  return items > tonumber(most) or bytes > tonumber(most_bytes)
end

local function write(kind, name, value, most, most_bytes, lasts)
  local into = collection(kind)
  call('HINCRBY', into.data, 'bytes', #value - call('HSTRLEN', into.data, name))
  call('HSET', into.data, name, value)
  call('ZADD', into.order, now, name)
  if lasts ~= '0' then
    call('SADD', lasting_kinds, kind)
    for _, key in ipairs({into.data, into.order, into.expiry, lasting_kinds}) do
      call('EXPIRE', key, lasts)
    end
    return
  end
  if #value > tonumber(most_bytes) then forget(into, name) end
  evict(into, false, call('ZCARD', into.order), tonumber(most), name)
  evict(into, true, number_at(into.data, 'bytes'), tonumber(most_bytes), name)
  if not usual_kinds[kind] then call('SADD', other_kinds, kind) end
  keep(into.data, into.order, into.expiry, other_kinds)
end

local function names_in_scope(from, key_prefix)
  local names, start = {}, scope .. ' ' .. key_prefix
  for _, name in ipairs(call('ZRANGE', from.order, 0, -1)) do
    if name:sub(1, #start) == start then names[#names + 1] = name end
  end
  return names
end

local function add_link(into, id, parent_id, data, size)
  if parent_id ~= '' then
    local parent = about(into, scope, parent_id)
    if not parent then return false end
    parent.holders = parent.holders + 1
    set_about(into, scope, parent_id, parent)
  end
  call('HSET', into.data, 'link ' .. scope .. ' ' .. id, data)
  set_about(into, scope, id, {holders = 1, size = size, parent = parent_id})
  count_links(into, scope, size)
  return true
end

function operations.put(kind, key, value, seconds, most, most_bytes, lasts, link_id, ...)
  local into, name = unexpired(kind), scope .. ' ' .. key
  if is_full(into, name, value, most, most_bytes, lasts) then return 'no room' end
  if link_id and not add_link(into, link_id, ...) then return 0 end
  forget(into, name)
  if link_id then call('HSET', into.data, 'holds ' .. name, link_id) end
  if seconds ~= '' then call('ZADD', into.expiry, now + seconds, name) end
  write(kind, name, value, most, most_bytes, lasts)
  return 1
end

function operations.chain(kind, id, most, most_bytes)
  local from, found, bytes = collection(kind), {}, 0
  while #found < tonumber(most) and bytes < tonumber(most_bytes) do
    local link = about(from, scope, id)
    if not link then break end
    found[#found + 1] = {id, link.parent, call('HGET', from.data, 'link ' .. scope .. ' ' .. id)}
    id, bytes = link.parent, bytes + link.size
  end
  return found
end

function operations.get(kind, key)
  local from, name = unexpired(kind), scope .. ' ' .. key
  call('ZADD', from.order, 'XX', now, name)
  return call('HGET', from.data, name)
end

function operations.items(kind, key_prefix, after, limit)
  local from, found = unexpired(kind), {}
  local names = names_in_scope(from, key_prefix)
  table.sort(names)
  for _, name in ipairs(names) do
    if #found == tonumber(limit) then break end
    if after == '' or name > scope .. ' ' .. after then
      found[#found + 1] = {name:sub(#scope + 2), call('HGET', from.data, name)}
    end
  end
  return found
end

function operations.swap(kind, key, digest, value, ...)
  local into, name = unexpired(kind), scope .. ' ' .. key
  local before = call('HGET', into.data, name)
  if not before or redis.sha1hex(before) ~= digest then return 0 end
  if is_full(into, name, value, ...) then return 'no room' end
  write(kind, name, value, ...)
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
  write('buckets', name, cjson.encode(after), most, 2 ^ 40, '0')
  return {granted and 1 or 0, {unpack(after, 2)}}
end

-- Redis does nothing else meanwhile, so it stops after `most_bytes`. Gives 1 once all has gone.
function operations.reset(most_bytes)
  free(scope)
  local kinds, freed = call('SUNION', other_kinds, lasting_kinds), 0
  for kind in pairs(usual_kinds) do kinds[#kinds + 1] = kind end
  for _, kind in ipairs(kinds) do
    local from = collection(kind)
    for _, name in ipairs(names_in_scope(from, '')) do
      if freed > tonumber(most_bytes) then return 0 end
      freed = freed + forget(from, name)
    end
  end
  return 1
end
