local channel, id, digest, receipt, payload = unpack(ARGV, 3, 7)
local wanted = {unpack(ARGV, 8)}
if not is_current() then
    return false
end
for _, other in ipairs({id, wanted[1] and redis.call('HGET', aliases, wanted[1]) or nil}) do
    local ticket = read_ticket(other)
    if ticket then
        return {other, ticket[1], ticket[2]}
    end
end

local held = {}
for _, alias in ipairs(wanted) do
    if redis.call('HSETNX', aliases, alias, id) == 1 then
        held[#held + 1] = alias
    end
end
redis.call('HSET', tickets, id, cmsgpack.pack({digest, receipt, held}))
redis.call('HSET', payloads, id, payload)
redis.call('RPUSH', queue, id)
if redis.call('ZADD', ready, 'NX', now(), name) == 1 then
    redis.call('PUBLISH', channel, '')
end
return {id, digest, receipt}
