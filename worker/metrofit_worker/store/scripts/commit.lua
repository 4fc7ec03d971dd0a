-- Record a job's progress, if its lease is still ours. Returns the messages for what that opens.
local job, holder, action = unpack(ARGV, 2, 4)
local actions = {}

-- Open several jobs. The last of them to finish opens `sequel`.
function actions.fork(plan, sequel, priority, ...)
  local messages = {}
  for _, name in ipairs({ ... }) do
    table.insert(messages, open_slice(name, priority))
  end
  redis.call('HSET', work, 'plan', plan, 'sequel', sequel, 'runs_left', #messages)
  close_job(job)
  return messages
end

local function save(run, news)
  redis.call('HSET', work, job .. ':run', run)
  local again = redis.call('HEXISTS', work, 'again') == 1
  for index = 1, #news, 2 do
    if not again or note(news[index], news[index + 1]) then
      tell(news[index], news[index + 1])
    end
  end
end

function actions.slice(run, priority, ...)
  save(run, { ... })
  return { open_slice(job, priority) }
end

function actions.last_slice(run, priority, ...)
  save(run, { ... })
  close_job(job)
  if redis.call('HINCRBY', work, 'runs_left', -1) == 0 then
    return { open_slice(redis.call('HGET', work, 'sequel'), priority) }
  end
end

function actions.result(result, draws)
  redis.call('HSET', fit, 'result', result, 'draws', draws)
  finish('done', result)
end

actions.failure = fail

return holds_lease(job, holder) and actions[action](unpack(ARGV, 5)) or {}
