# Pathname works out paths as text, and passes everything else to File and Dir.
p [%w[a b], %w[a/b ../c], %w[a ../..], %w[/ ../a], %w[a /b], %w[. a], %w[a/ .], %w[.. ..]].map { |a, b| (Pathname(a) + b).to_s }
# prints: ["a/b", "a/c", "..", "/a", "/b", "a", "a", "../.."]
p %w[a/./b/../c/ /../a ../../a a/..].map { Pathname(it).cleanpath.to_s } # prints: ["a/c", "/a", "../../a", "."]
p Pathname("a/./b/../c/").cleanpath(true) # prints: #<Pathname:a/b/../c/>
p Pathname("/a/b/c").relative_path_from("/a/d") # prints: #<Pathname:../b/c>
Pathname("/a").relative_path_from("b") # raises: ArgumentError
p Pathname("/a//b/").descend.map(&:to_s) # prints: ["/", "/a", "/a//b/"]
p Pathname("a.rb").sub_ext(".c").sub(/(a)/) { $1.upcase } # prints: #<Pathname:A.c>
Pathname.new(nil) # raises: TypeError

file = Pathname("outer").join("inner", "note.txt")
file.dirname.mkpath
file.write("hello")
p [file.read, file.size, Pathname("outer").glob("**/*.txt") == [file]] # prints: ["hello", 5, true]
file.ascend(&:delete)
p Pathname("outer").exist? # prints: false
p Pathname("a\xff/b") <=> Pathname("a") # prints: 1
Pathname(:a) # raises: TypeError: Pathname.new requires a String, #to_path or #to_str
