# Making, inspecting, listing and removing files and directories.
Dir.mkdir("tree")
Dir.chdir("tree") do
  %w[b b/c .d].each { Dir.mkdir(it) }
  %w[a.rb z.txt b/x.rb b/c/y.rb .d/h.rb].each { File.write(it, it) }
  File.symlink("b", "link")
  p Dir.glob("**/*.rb") # prints: ["a.rb", "b/c/y.rb", "b/x.rb"]
  p Dir.glob("**/*.{txt,rb}") # prints: ["a.rb", "b/c/y.rb", "b/x.rb", "z.txt"]
  p Dir["{z,a}.*", "*/", "link/*.rb"] # prints: ["z.txt", "a.rb", "b/", "link/", "link/x.rb"]
  p Dir.glob("*", File::FNM_DOTMATCH, base: "b") # prints: [".", "c", "x.rb"]
  p Dir.children(".").sort # prints: [".d", "a.rb", "b", "link", "z.txt"]
  p [File.directory?("link"), File.ftype("link"), File.readlink("link")] # prints: [true, "link", "b"]
  p File.realpath("link/c") == File.join(Dir.pwd, "b/c") # prints: true
  p [File.size("a.rb"), File.size?("none"), File.zero?("a.rb"), File.file?("b")] # prints: [4, nil, false, false]
  File.chmod(0o640, "a.rb")
  File.utime(Time.at(5), Time.at(7, 9, :nsec), "a.rb")
  File.stat("a.rb").then { p [it.mode.to_s(8), it.mtime.to_i, it.mtime.nsec] } # prints: ["100640", 7, 9]
  File.open("a.rb") do |file|
    file.flock(File::LOCK_EX)
    p File.open("a.rb") { it.flock(File::LOCK_SH | File::LOCK_NB) } # prints: false
  end
  File.rename("none", "x") # raises: Errno::ENOENT: No such file or directory @ rb_file_s_rename - (none, x)
  Dir.rmdir("b") # raises: Errno::ENOTEMPTY

  ARGV.replace(%w[a.rb z.txt])
  p [gets, ARGF.filename, ARGF.read, ARGF.lineno, gets] # prints: ["a.rb", "a.rb", "z.txt", 1, nil]

  p File.delete("link", *Dir.glob("**/*.{rb,txt}", File::FNM_DOTMATCH)) # prints: 6
  %w[b/c b .d].each { Dir.rmdir(it) }
end
p Dir.empty?("tree") # prints: true
Dir.rmdir("tree")

error = SystemCallError.new("here", Errno::EACCES::Errno)
p [error.class, error.message] # prints: [Errno::EACCES, "Permission denied - here"]
p Errno::EAGAIN == Errno::EWOULDBLOCK # prints: true
