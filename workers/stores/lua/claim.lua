local lease, max_chunks, room = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local ready_at = redis.call('ZSCORE', ready, name)
if not ready_at or tonumber(ready_at) > now() then
    return false
end
redis.call('ZADD', ready, now() + lease, name)

local reply = redis.call('HMGET', session, 'incarnation', 'revision')
for index, id in ipairs(redis.call('LRANGE', queue, 0, max_chunks - 1)) do
    room = room - redis.call('HSTRLEN', payloads, id)
    if room < 0 and index > 1 then
        break
    end
    reply[#reply + 1] = {id, redis.call('HGET', payloads, id)}
end
return reply
