# Taking paths apart, joining and expanding them, and matching them against patterns.
p ["a/b.rb", "/", "a//", "", ".x", "a.b."].map { File.basename(it, ".*") } # prints: ["b", "/", "a", "", ".x", "a.b"]
p ["a/b", "/a", "a", "//a//b//", ""].map { File.dirname(it) } # prints: ["a", "/", ".", "/a", "."]
p File.dirname("/a/b/c", 2) # prints: "/a"
p ["a.rb", ".rc", "a.b/c", "a."].map { File.extname(it) } # prints: [".rb", "", "", "."]
p [File.join("a/", "/b", ["c", "d/"]), File.join("a", ""), File.join] # prints: ["a/b/c/d/", "a/", ""]
File.join("a", 1) # raises: TypeError
p [File.expand_path("../b/./c//", "/x/y"), File.expand_path("/../..")] # prints: ["/x/b/c", "/"]
ENV["HOME"] = "/home/me"
p [File.expand_path("~/a"), File.absolute_path("~", "/x")] # prints: ["/home/me/a", "/x/~"]
File.expand_path("a\0") # raises: ArgumentError: path name contains null byte

p [%w[*.rb a.rb], %w[* .a], %w[[!a-c]? dé], %w[a\\*b a*b], %w[* a/b]].map { File.fnmatch?(*it) }
# prints: [true, false, true, true, true]
p %w[a.c x/y/a.c .x/a.c].map { File.fnmatch?("**/*.c", it, File::FNM_PATHNAME) } # prints: [true, true, false]
p File.fnmatch?("{a,b{c,d}}", "BD", File::FNM_EXTGLOB | File::FNM_CASEFOLD) # prints: true
p File.fnmatch?("#{"*a" * 30}b", "a" * 100) # prints: false
