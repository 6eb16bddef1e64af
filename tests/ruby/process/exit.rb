# How a process ends, seen from its parent.
def outcome
  Process.wait(fork { $stderr.reopen(File::NULL) && yield })
  $?.exitstatus || Signal.signame($?.termsig)
end

p [outcome { exit 4 }, outcome { abort "no" }, outcome { raise "no" }, outcome { 1 }] # prints: [4, 1, 1, 0]
p(outcome { Process.kill(:TERM, $$) && sleep }) # prints: "TERM"
p(outcome { at_exit { puts "skipped" } && exit!(5) }) # prints: 5
status = outcome do
  at_exit { p $!.status } # prints: 7
  at_exit { exit 7 }
  sleeper = Thread.new do
    sleep
  ensure
    puts "thread ended" # prints: thread ended
  end
  Thread.pass until sleeper.stop?
  exit 6
end
p status # prints: 7

# Only the thread that forks goes on in the child.
other = Thread.new { sleep }
p Thread.new { outcome { exit(Thread.list == [Thread.main] && !other.alive?) } }.value # prints: 0
exit(false) # raises: SystemExit: exit
