# Signals run their handlers, or raise, in the main thread.
p(trap("USR1") { |number| puts "#{Signal.signame(number)} #{Thread.current == Thread.main}" }) # prints: "DEFAULT"
Process.kill(:USR1, Process.pid) # prints: USR1 true
handled = Queue.new
trap(:SIGUSR1) { handled << (Mutex.new.lock rescue $!.message) }
Thread.new { Process.kill("USR1", Process.pid) }
p handled.pop # prints: "can't be called from trap context"
p [trap("USR1", "SIG_IGN").class, trap("USR1", "DEFAULT")] # prints: [Proc, "IGNORE"]
Process.kill(:USR1, Process.pid) && sleep(1) # raises: SignalException: SIGUSR1
trap("INT", "DEFAULT")
Process.kill(:INT, Process.pid) && sleep(1) # raises: Interrupt
trap("SEGV") {} # raises: ArgumentError: can't trap reserved signal: SIGSEGV
trap("NOPE") {} # raises: ArgumentError: unsupported signal 'SIGNOPE'
p [SignalException.new("INT").signo, Interrupt.new.message, Signal.list["KILL"]] # prints: [2, "Interrupt", 9]
