-- Forget a fit, and any work that it has open.
local key = redis.call('HGET', fit, 'key')

drop_work()
if key then
  redis.call('UNLINK', KEYED .. key)
end
redis.call('ZREM', EXPIRING, id)
redis.call('UNLINK', fit, events, ended)
redis.call('ZREM', FITS, id)
