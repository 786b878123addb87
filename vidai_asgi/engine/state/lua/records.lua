-- A scope's records are a sorted set, by index. Each member is `<mark>/<size> <summary>`.
-- The mark is its call's own, so a call from before a reset cannot replace a later one.
-- A request and a long timeline are kept apart, in the hash `details`.
-- The first release wrote `<mark> <whole record>`. Those are read too, and count for nothing.
local records, details = key_of('records', scope), key_of('details', scope)

local function mark_and_size(member)
  local mark, size = member:match('^(%x+)/(%d+) ')
  return mark, tonumber(size or 0)
end

local function drop_oldest(owner)
  local oldest = call('ZPOPMIN', key_of('records', owner))[1]
  if not oldest then return enter('records', owner, 0) end  -- its keys have expired
  local mark, size = mark_and_size(oldest)
  if mark then
    call('HDEL', key_of('details', owner), 'request ' .. mark, 'timeline ' .. mark)
    use('records', owner, -size)
  end
end

-- The record that has just been written is spared.
local function scope_with_most_records()
  for _, owner in ipairs(call('ZREVRANGE', key_of('usage', 'records'), 0, 2)) do
    if owner ~= 'total' and (owner ~= scope or call('ZCARD', records) > 1) then return owner end
  end
end

local function write_record(size_before, index, mark, size, summary, request, timeline, most_bytes)
  call('ZADD', records, index, mark .. '/' .. size .. ' ' .. summary)
  if request ~= '' then call('HSET', details, 'request ' .. mark, request) end
  if timeline ~= '' then call('HSET', details, 'timeline ' .. mark, timeline) end
  keep(records, details)
  if tonumber(size) == size_before then return end
  use('records', scope, size - size_before)
  while in_ledger('records', 'total') > tonumber(most_bytes) do
    local owner = scope_with_most_records()
    if not owner then break end
    drop_oldest(owner)
  end
end

function operations.add_record(limit, ...)
  write_record(0, ...)
  while call('ZCARD', records) > tonumber(limit) do drop_oldest(scope) end
end

local function find_record(index, mark)
  for _, member in ipairs(call('ZRANGEBYSCORE', records, index, index)) do
    local found, size = mark_and_size(member)
    if found == mark then return member, size end
  end
end

function operations.update_record(index, mark, ...)
  local member, size = find_record(index, mark)
  if member then
    call('ZREM', records, member)
    write_record(size, index, mark, ...)
  end
end

-- It may arrive after the call's end, which it must not undo.
function operations.update_open_record(index, mark, ...)
  local member = find_record(index, mark)
  if member and member:match('"status":"(%a+)"') == 'pending' then
    operations.update_record(index, mark, ...)
  end
end

-- One page of the members between two indexes. They are taken one by one, since any may be large.
function operations.summaries(after, before, backwards, most, most_bytes)
  local found, bytes = {}, 0
  while #found < tonumber(most) and bytes < tonumber(most_bytes) do
    local from, to, command = '(' .. after, '(' .. before, 'ZRANGEBYSCORE'
    if backwards == '1' then from, to, command = to, from, 'ZREVRANGEBYSCORE' end
    local member, index = unpack(call(command, records, from, to, 'WITHSCORES', 'LIMIT', 0, 1))
    if not member then break end
    found[#found + 1], bytes = member, bytes + #member
    if backwards == '1' then before = index else after = index end
  end
  return found
end

-- For each index and mark: the member, the request and the timeline; or nothing, if it has gone.
function operations.details(wanted)
  local found = {}
  for at, pair in ipairs(cjson.decode(wanted)) do
    local member = find_record(pair[1], pair[2])
    local request = call('HGET', details, 'request ' .. pair[2]) or ''
    local timeline = call('HGET', details, 'timeline ' .. pair[2]) or ''
    found[at] = member and {member, request, timeline} or {}
  end
  return found
end
