-- Heads every script. All of them take the same keys, which share one hash tag, and start their
-- arguments with the session's name and incarnation.
local names, ready, session, queue, payloads, tickets, aliases, applied, refused = unpack(KEYS)
local name, incarnation = ARGV[1], ARGV[2]

local function now()
    local time = redis.call('TIME')
    return time[1] * 1000 + time[2] / 1000
end

local function is_current()
    return redis.call('HGET', session, 'incarnation') == incarnation
end

local function is_at(revision)
    return is_current() and redis.call('HGET', session, 'revision') == revision
end

-- A ticket is stored as the MessagePack of {digest, receipt, aliases}.
local function read_ticket(id)
    local stored = id and redis.call('HGET', tickets, id)
    return stored and cmsgpack.unpack(stored)
end
