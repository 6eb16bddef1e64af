# Starting other programs, with their environment and descriptors, and learning how they ended.
p `echo a; exit 3`, $?.exitstatus
# prints: "a\n"
# prints: 3
p [system("true"), system("false"), system("no-such-program")] # prints: [true, false, nil]
system("false", exception: true) # raises: RuntimeError: Command failed with exit 1: false
spawn("no-such-program") # raises: Errno::ENOENT: No such file or directory - no-such-program
spawn("true", bad: 1) # raises: ArgumentError: wrong exec option symbol: bad
system("echo", "$HOME; *") # prints: $HOME; *
system({ "WORD" => "hi" }, "echo $WORD; pwd", chdir: "/")
# prints: hi
# prints: /

reader, writer = IO.pipe
pid = spawn("echo out; echo err >&2; echo seven >&7", out: writer, err: %i[child out], 7 => writer)
writer.close
p reader.read.split # prints: ["out", "err", "seven"]
p Process.wait(pid) == pid && $?.success? # prints: true

IO.popen(%w[tr a-z A-Z], "r+") do |io|
  io.puts "shout"
  io.close_write
  puts io.read # prints: SHOUT
end

pid = spawn("sleep", "10")
waiter = Process.detach(pid)
Process.kill(:KILL, pid)
p [waiter.value.termsig, waiter.value.exitstatus] # prints: [9, nil]
Process.wait # raises: Errno::ECHILD

File.write("bare", "echo \"$1\" >&2\npwd\n", perm: 0o755)
p IO.popen([File.expand_path("bare"), "no #!"], err: %i[child out], chdir: "/", &:read) # prints: "no #!\n/\n"
p IO.popen(["sh", "-c", "echo e >&2; pwd"], err: %i[child out], chdir: "/", &:read) # prints: "e\n/\n"
