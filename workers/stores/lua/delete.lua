if is_current() then
    redis.call('UNLINK', session, queue, payloads, tickets, aliases, applied, refused)
    redis.call('ZREM', names, name)
    redis.call('ZREM', ready, name)
end
