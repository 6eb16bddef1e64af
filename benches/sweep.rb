# frozen_string_literal: true

# Times the most used core methods on Vernacular and on the current Ruby with YJIT, and lists those that are
# slower on Vernacular or whose time grows faster with the input.
#
#   VERNACULAR=target/release/vernacular ruby benches/sweep.rb [PATTERN]

require "rbconfig"

SIZES = [10, 10_000].freeze
ROUND_SECONDS = 0.002
ROUNDS = 4
SLOWER = 1.5
STEEPER = 5.0

# Expressions are separated by two spaces or a line break. Their variables are those of `inputs`.
CASES = {
  "String" => <<~'RUBY',
    s + s  s * 3  s == t  s <=> t  s.eql?(t)  s.hash  s.dup  s.size  u.size  s.bytesize  s.empty?  s[n / 2]
    u[n / 2]  s[1, n / 2]  s[1..]  s[/\d+/]  s.byteslice(1, n / 2)  s.getbyte(3)  s.upcase  s.downcase  u.upcase
    s.capitalize  s.swapcase  s.strip  s.lstrip  s.rstrip  s.chomp  s.chop  s.chars  u.chars  s.bytes  s.lines
    u.codepoints  s.each_char { it }  s.each_byte { it }  s.each_line { it }  s.split  s.split("o")  s.split(/o/)
    s.include?("42")  s.index("42")  s.index(/\d/)  s.rindex("L")  s.start_with?("Lo")  s.end_with?("2")
    s.sub("42", "x")  s.sub(/\d/, "x")  s.gsub("o", "0")  s.gsub(/o/, "0")  s.gsub(/o/) { it }  s.scan(/\w+/)
    s.tr("a-m", "n-z")  s.tr("o", "0")  s.delete("o")  s.squeeze  s.count("o")  s.reverse  u.reverse  s.succ
    s.center(n * 2)  s.ljust(n * 2)  s.rjust(n * 2)  s.partition("4")  s.rpartition(" ")  s.casecmp(t)
    s.casecmp?(t)  s.delete_prefix("Lo")  s.delete_suffix("2")  s.to_sym  s.inspect  u.inspect  s.dump  s.b  s.ord
    s.sum  s.ascii_only?  u.valid_encoding?  u.scrub  u.encode("UTF-16LE")  u.dup.force_encoding("BINARY")
    s.unpack("C*")  s.unpack1("H*")  s.dup << t  s.dup.insert(2, "x")  s.dup.prepend("x")  s.dup.replace(t)
    s.dup.slice!(1, 2)  s.dup[2] = "x"  "#{s}:#{n}"  "%s %d" % [s, n]  "1234".to_i  "12.5".to_f  -s
  RUBY
  "Array" => <<~'RUBY',
    a + b  a - b  a & b  a | b  a * 2  a == b  a <=> b  a.eql?(b)  a.hash  a.dup  a[3]  a[1, n / 2]  a[1..]
    a.first  a.first(3)  a.last(3)  a.fetch(3)  a.dig(3)  a.values_at(1, 2)  a.take(n / 2)  a.drop(1)
    a.include?(-1)  w.include?("x")  a.index(-1)  a.rindex(-1)  a.count(1)  a.count(&:odd?)  a.each { it }
    a.each_index { it }  a.reverse_each { it }  a.map { it + 1 }  a.select(&:odd?)  a.reject(&:odd?)  a.sum
    a.sum { it * 0.5 }  a.min  a.max  a.max(3)  a.minmax  a.sort  w.sort  a.sort { _2 <=> _1 }  a.reverse  a.rotate
    a.uniq  w.uniq  a.compact  pairs.flatten  pairs.transpose  pairs.to_h  pairs.assoc(-1)  a.zip(b)  a.join(",")
    w.join  a.inspect  a.pack("N*")  a.shuffle  a.sample  a.product([1, 2])  a.any?(&:nil?)  a.all?(Integer)
    a.none?(&:nil?)  a.take_while { it >= 0 }  a.bsearch { it >= 5 }  a.intersect?(b)  a.push(a.pop)
    a.unshift(a.shift)  a.push(a.shift)  a.dup.concat(b)  a.dup.insert(2, 1)  a.dup.delete(1)  a.dup.delete_at(1)
    a.dup.delete_if(&:odd?)  a.dup.map! { it }  a.dup.fill(0)  a.dup.slice!(1, 2)  Array.new(n, 0)  Array.new(n) { it }
  RUBY
  "Hash" => <<~'RUBY',
    h[3]  names["w3"]  h[3] = 3  h.fetch(3)  h.dig(3)  h.key?(3)  h.value?(-1)  h.key(-1)  h.keys  h.values  h.to_a
    h.size  h.dup  h == g  h.hash  h.merge(g)  h.merge(g) { _2 }  h.dup.update(g)  h.dup.delete(3)  h.dup.shift
    h.each { _2 }  h.each_key { it }  h.each_value { it }  h.map { _2 }  h.select { _2.odd? }  h.reject { _2.odd? }
    h.any? { _2.nil? }  h.count { _2.odd? }  h.sum { _2 }  h.sort_by { _2 }  h.min_by { _2 }  h.find { _2.nil? }
    h.transform_values { it }  names.transform_keys(&:to_sym)  h.to_h { [_2, _1] }  h.invert  h.slice(1, 2)
    h.except(1)  h.values_at(1, 2)  h.fetch_values(1, 2)  h.compact  h.inspect  h.first  h.flatten  h <= g
    h.dup.delete_if { _2.odd? }  Hash.new(0)  Hash[pairs]  ({ a: n, b: s })  ({ **h })
  RUBY
  "Enumerable" => <<~'RUBY',
    a.each_with_index { _2 }  a.each_with_object([]) { _2 << _1 }  a.inject(:+)  a.inject { _1 + _2 }
    a.flat_map { [it] }  a.filter_map { it }  a.find(&:nil?)  a.find_index(&:nil?)  a.group_by(&:odd?)
    a.partition(&:odd?)  a.sort_by(&:-@)  a.min_by(&:-@)  a.max_by(&:-@)  a.tally  a.each_slice(2) { it }
    a.each_cons(2) { it }  a.chunk(&:odd?).to_a  a.chunk_while { _1 < _2 }.to_a  a.slice_when { _1 < _2 }.to_a
    a.grep(Integer)  w.grep(/1/)  w.grep_v(/1/)  a.cycle(2) { it }  a.map.with_index { _2 }  a.each_with_index.to_a
    a.each_with_index.map { _2 }  a.lazy.map { it }.first(5)  a.each.next  a.to_set  a.each_entry { it }
  RUBY
  "Range" => <<~'RUBY',
    r.each { it }  r.map { it }  r.to_a  r.sum  r.size  r.count  r.min  r.max  r.first(3)  r.last(3)  r.include?(5)
    r.cover?(5)  r === 5  r.step(2) { it }  r.step(2).to_a  r.reverse_each { it }  r.select(&:odd?)  r.inject(:+)
    r.each_slice(2) { it }  r.all? { it }  r.bsearch { it >= 5 }  r.hash  r.to_s  ("a".."z").to_a
  RUBY
  "Integer" => <<~'RUBY',
    n.times { it }  1.upto(n) { it }  n.downto(1) { it }  1.step(n, 2) { it }  n.to_s  n.to_s(2)  n.to_f  n**2
    n.pow(5, 7)  n.divmod(7)  n.fdiv(7)  n.gcd(36)  n.lcm(36)  n.abs  n.digits  n.bit_length  n.round(-1)  n.hash
    (n % 128).chr  n.zero?  Integer.sqrt(n)  big + big  big * big  big / 7  big.to_s  big << 3
  RUBY
  "Float" => <<~'RUBY',
    f.round  f.round(2)  f.floor  f.ceil  f.to_i  f.to_s  f.abs  f.nan?  f**1.5  f % 3  f.divmod(3)  f.to_r
    Math.sqrt(f)  Math.log(f)  Math.sin(f)
  RUBY
  "Symbol" => "y.to_s  y.name  y.size  y.to_proc  y.inspect  y <=> :a  y.hash  y.upcase  y.start_with?('L')  y[0]",
  "Regexp" => <<~'RUBY',
    /\d+/.match?(s)  /\d+/.match(s)  /\d+/ =~ s  /\d+/ === s  /(\w+) (\d)/.match(s).captures  /\AL/.match?(s)
    /(?<x>\d)/.match(s)[:x]  /\d/.match(s).pre_match  /z/i.match?(u)  Regexp.escape(s)  Regexp.new("a+#{n}")
    Regexp.union("a", "b")
  RUBY
  "Kernel" => <<~'RUBY',
    Object.new  o.dup  o.clone  o.class  o.is_a?(Struct)  o.respond_to?(:x)  o.send(:x)  o.public_send(:x)
    o.frozen?  o.object_id  o.tap { it }  o.then { it }  o.method(:x)  o.instance_variable_get(:@a)  o.class.name
    o.instance_variable_set(:@a, 1)  o.instance_variables  o.instance_eval { 1 }  Object.const_get(:Array)
    Integer("12")  Float("1.5")  Array(a)  String(n)  format("%05d %.2f", n, f)  rand(n)  loop { break }
    catch(:a) { throw :a }  (raise "x" rescue 1)  caller(0, 1)  Marshal.load(Marshal.dump(w))
  RUBY
  "Struct" => "Point.new(1, 2)  o.x  o.x = n  o[:x]  o.to_a  o.to_h  o == o.dup  o.hash  Size.new(x: 1).with(x: 2)",
  "Set" => <<~'RUBY',
    Set.new(a)  set.include?(3)  set << 3  set | set  set & set  set - set  set.subset?(set)  set.to_a  set.dup
    set.each { it }  set.map { it }
  RUBY
  "Time" => <<~'RUBY',
    Time.now  Time.at(n)  Time.utc(2020, 1, 2)  time + 1  time - time  time <=> time  time.to_i  time.to_f
    time.year  time.to_s  time.strftime("%Y-%m-%d %H:%M")  time.iso8601
  RUBY
  "Comparable" => "n.clamp(1, 5)  n.clamp(1..5)  n.between?(1, 5)  s < t  s.between?(t, t)",
  "Proc" => "l.call(1)  l[1]  l.arity  l.curry  (l >> l).call(1)  proc { n }  -> { n }.call  o.method(:x).call"
}.flat_map { |group, table| table.strip.split(/ {2}|\n/).map { [group, it] } }.freeze

Point = Struct.new(:x, :y)
Size = Data.define(:x)

def inputs(size)
  numbers = Array.new(size) { it * 7919 % size }
  words = numbers.map { "w#{it}" }
  pairs = numbers.zip(numbers)
  text, twin = Array.new(2) { "#{("Lorem ipsum dolor\n" * size)[0, size - 3]} 42" }
  { n: size, f: size + 0.375, big: 7**(size + 20), r: 1..size, s: text, t: twin, u: text.tr("o", "ö"), y: text.to_sym,
    a: numbers, b: numbers.map(&:itself), w: words, pairs:, h: pairs.to_h, g: pairs.to_h, set: numbers.to_set,
    names: words.zip(numbers).to_h, o: Point.new(1, 2), time: Time.at(size), l: ->(x) { x } }
end

def elapsed(runner, count, values)
  started = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
  send(runner, count, *values)
  Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - started
end

# Seconds for one evaluation. The loop is a method of its own, called often enough for either JIT to compile it.
def measure(code, runner, variables)
  Object.class_eval <<~RUBY, __FILE__, __LINE__ + 1
    def #{runner}(count, #{variables.keys.join(", ")})
      $result = (#{code}) while (count -= 1) >= 0
    end
  RUBY
  values = variables.values
  40.times.inject(0) { |spent, _| spent > ROUND_SECONDS * 2 ? spent : spent + elapsed(runner, 1, values) }
  count = 1
  count *= 2 while Array.new(2) { elapsed(runner, count, values) }.min < ROUND_SECONDS
  Array.new(ROUNDS) { elapsed(runner, count, values) }.min / count
end

def timings(command, pattern)
  lines = IO.popen([*command, __FILE__, "--child", pattern], &:readlines)
  abort "#{command.first} failed after #{lines.size} methods" unless Process.last_status.success?
  lines.map { |line| line.split.map { Float(it) } }
end

# What is wrong with one expression's times.
def faults_in(ours, theirs)
  ratios = ours.zip(theirs).map { _1 / _2 }
  faults = SIZES.each_index.select { ratios[it] > SLOWER }.map do |index|
    format("size %<size>d: %<ratio>.1fx (%<ours>.0f ns, CRuby %<theirs>.0f ns)",
           size: SIZES[index], ratio: ratios[index], ours: ours[index] * 1e9, theirs: theirs[index] * 1e9)
  end
  growth = ratios.last / ratios.first
  faults << format("grows %.0fx faster", growth) if growth > STEEPER && ratios.last > 1
  faults
end

child = ARGV.delete("--child")
pattern = ARGV.fetch(0, "")
cases = CASES.select { it.join(" ").match?(pattern) }
abort "No method matches #{pattern}" if cases.empty?

if child
  variables = SIZES.map { inputs(it) }
  cases.each_with_index do |(_, code), index|
    puts variables.map { measure(code, :"case_#{index}_#{it[:n]}", it) }.join(" ")
  end
else
  vernacular = ENV.fetch("VERNACULAR", File.expand_path("../target/release/vernacular", __dir__))
  commands = [[vernacular, "run"], [RbConfig.ruby, "--yjit"]]
  # Among 1,600 short timings some meet a disturbance, so each side runs twice and keeps its better times.
  runs = Array.new(2) { commands.map { timings(it, pattern) } }
  ours, theirs = runs.transpose.map { |first, second| first.zip(second).map { it.transpose.map(&:min) } }
  slow = cases.zip(ours, theirs).count do |name, *times|
    faults = faults_in(*times)
    puts "#{name.join(" ").ljust(44)} #{faults.join("; ")}" if faults.any?
    faults.any?
  end
  logs = ours.flatten.zip(theirs.flatten).map { Math.log(_1 / _2) }
  puts format("%<all>d methods, %<slow>d too slow; time is %<mean>.2fx CRuby's (geometric mean)",
              all: cases.size, slow:, mean: Math.exp(logs.sum / logs.size))
  exit slow.zero?
end
