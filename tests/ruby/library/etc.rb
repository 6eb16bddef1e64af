# Etc looks up users, groups and settings.
require "etc"

p [Etc.getpwuid(0).name, Etc.getpwnam("root").uid, Etc.getgrgid(0).gid] # prints: ["root", 0, 0]
p Etc::Passwd.any? { it.name == "root" } # prints: true
Etc.getpwnam("no such user") # raises: ArgumentError: can't find user for no such user
p [Etc.nprocessors.positive?, Etc.sysconf(Etc::SC_PAGESIZE) % 1024, Etc.uname.size] # prints: [true, 0, 5]
