# Threads take turns, and can be interrupted wherever they are.
Thread.report_on_exception = false
p Thread.new(1, 2) { |a, b| a + b }.value # prints: 3
failed = Thread.new { raise IOError, "late" }
failed.join # raises: IOError: late
p failed.status # prints: nil
Thread.current.join # raises: ThreadError: Target thread must not be current thread

busy = Thread.new { nil while true }
p busy.join(0.01) # prints: nil
busy.raise(ArgumentError, "enough")
busy.join # raises: ArgumentError: enough

sleeper = Thread.new do
  Thread.stop
  puts "woken"
  sleep
ensure
  puts Thread.current.status
end
Thread.pass until sleeper.stop?
p sleeper.status # prints: "sleep"
sleeper.wakeup
Thread.pass until sleeper.stop? # prints: woken
sleeper.kill.join # prints: aborting
p sleeper.status # prints: false

begin
  Thread.handle_interrupt(RuntimeError => :never) do
    Thread.current.raise("held")
    p Thread.pending_interrupt? # prints: true
  end
rescue => error
  p error.message # prints: "held"
end

p Thread.new {}.inspect.match?(/threads\.rb:\d+ \w+>/) # prints: true
order = []
[0.06, 0.001, 0.03].map { |time| Thread.new { sleep(time) && order << time } }.each(&:join)
p order # prints: [0.001, 0.03, 0.06]
sleep(-1) # raises: ArgumentError: time interval must not be negative
group = ThreadGroup.new.add(Thread.current)
p Thread.new { Thread.current.group }.value == group # prints: true
