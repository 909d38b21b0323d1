local revision, work_channel, notice_channel, checkpoint, keep = unpack(ARGV, 3, 7)
if not is_at(revision) then
    return 0
end

local function free_aliases(ticket)
    for _, alias in ipairs(ticket[3]) do
        redis.call('HDEL', aliases, alias)
    end
    ticket[3] = {}
end

-- Redis does not undo a script that fails halfway, so whatever can fail comes before any write.
local settled = {}
for first = 8, #ARGV, 4 do
    local id, is_applied, receipt, notice = unpack(ARGV, first, first + 3)
    local ticket = read_ticket(id)
    ticket[2] = receipt
    settled[#settled + 1] = {id, is_applied == '1', ticket, notice}
end

redis.call('HINCRBY', session, 'revision', 1)
if checkpoint ~= '' then
    redis.call('HSET', session, 'checkpoint', checkpoint)
end
redis.call('LTRIM', queue, #settled, -1)
for _, outcome in ipairs(settled) do
    local id, is_applied, ticket = unpack(outcome)
    if not is_applied then
        free_aliases(ticket)
    end
    redis.call('HDEL', payloads, id)
    redis.call('HSET', tickets, id, cmsgpack.pack(ticket))
    local history = is_applied and applied or refused
    if redis.call('RPUSH', history, id) > tonumber(keep) then
        local oldest = redis.call('LPOP', history)
        free_aliases(read_ticket(oldest))
        redis.call('HDEL', tickets, oldest)
    end
end

if redis.call('LLEN', queue) > 0 then
    redis.call('ZADD', ready, now(), name)
    redis.call('PUBLISH', work_channel, '')
else
    redis.call('ZREM', ready, name)
end
for _, outcome in ipairs(settled) do
    redis.call('PUBLISH', notice_channel, outcome[4])
end
return 1
