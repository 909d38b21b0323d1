local spec = ARGV[3]
if redis.call('EXISTS', session) == 0 then
    redis.call('HSET', session, 'incarnation', incarnation, 'revision', 0, 'spec', spec, 'checkpoint', '')
    redis.call('ZADD', names, 0, name)
end
return redis.call('HMGET', session, 'incarnation', 'revision', 'spec', 'checkpoint')
