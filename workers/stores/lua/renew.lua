if is_at(ARGV[3]) then
    redis.call('ZADD', ready, 'XX', now() + ARGV[4], name)
end
