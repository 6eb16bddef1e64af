# Mutexes, queues and condition variables.
mutex = Mutex.new
total = 0
Array.new(4) do
  Thread.new { 5.times { mutex.synchronize { total = total.tap { Thread.pass } + 1 } } }
end.each(&:join)
p total # prints: 20
mutex.synchronize { mutex.lock } # raises: ThreadError: deadlock; recursive locking
mutex.unlock # raises: ThreadError: Attempt to unlock a mutex which is not locked
Thread.new { mutex.lock }.join
p mutex.locked? # prints: false

ready = ConditionVariable.new
waiter = Thread.new { mutex.synchronize { ready.wait(mutex) && mutex.owned? } }
Thread.pass until waiter.stop?
ready.signal
p waiter.value # prints: true
p(mutex.synchronize { ready.wait(mutex, 0.001) }) # prints: nil

queue = SizedQueue.new(2)
producer = Thread.new { 5.times { queue << it.to_s } && queue.close }
Thread.pass until producer.stop?
p [queue.size, queue.num_waiting, queue.push(0, timeout: 0)] # prints: [2, 1, nil]
p Array.new(6) { queue.pop } # prints: ["0", "1", "2", "3", "4", nil]
queue << 1 # raises: ClosedQueueError: queue closed
Queue.new.pop(true) # raises: ThreadError: queue empty
p Queue.new.pop(timeout: 0.001) # prints: nil
producer.join
begin
  Queue.new.pop
rescue Exception => error
  p [error.class.name, error.message[/.*/]] # prints: ["fatal", "No live threads left. Deadlock?"]
end
