# What all the programs of a batch share.

# The test's own VM has these built in.
unless respond_to?(:jit_counter, true)
  def jit_counter(_name) = 0
  def await_jit = nil
end

class Oops < StandardError; end
Point = Struct.new(:x, :y)
Pair = Data.define(:x, :y)

# A number of the program's own.
class Meters
  attr_reader :size

  def initialize(size) = @size = size
  def coerce(other) = [other, @size]
  def +(other) = @size + other
  def to_ary = [@size, 1]
  def inspect = "meters"
end

# A collection of the program's own.
class Trio
  include Enumerable

  def each
    yield 1
    yield 2.5
    yield 3
  end
end

class Stack < Array
  def first = super || 5
end

class Program
  DOUBLE = ->(value) { value * 2 }
  ADD = proc { |left, right| left + (right || 1) }
  SPAN = 1..3
  TABLE = Array.new(160) { it * 3 }.freeze
  MIXED = Array.new(200) { it.even? ? it : it / 2.0 }.freeze
  FIXNUMS = [0, 1, -1, 2, -7, 62, 63, 64, 2**31, -2**31, 2**53, 2**53 + 1, -2**53 - 1, 2**61, 2**62 - 1, -2**62, 3].freeze
  FLOATS = [1.5, -1.5, 0.5, -0.5, 2.0, -1.0, 2.0**53, 2.0**62, -2.0**62, 2.0**62 - 512, 0.0, -0.0, 1e-77, 1e77, 1e308,
            5e-324, Float::INFINITY, -Float::INFINITY, Float::NAN].freeze
  OPAQUE = Array.new(6) { Class.new { def call = yield(5) }.new }

  def self.start
    $log, $total, $calls, $collections = [], 0, 0, GC.count
    $compiled, $forced = compiled, jit_counter("exits for stress")
  end

  # A redefinition while the background JIT works has it drop the unit, which is one of the things to try.
  def self.compiled = jit_counter("compiled") + jit_counter("outdated while queued")

  # Waits for the background JIT to install what it is compiling.
  def self.settle
    await_jit
    $installed = compiled - $compiled
  end

  # Prints a line with all that a program computed, and on standard error how the VM ran it.
  def self.report(seed, program)
    puts "#{seed} #{[$calls, $log, $total, program.state].inspect}"
    warn "#{$installed} #{jit_counter("exits for stress") - $forced} #{GC.count - $collections}"
  end

  def initialize
    @state, @kept, @fiber, @text, @step = 0, nil, nil, +"seed", :step
    @list, @long, @other = [1, 2, 3, 4], TABLE.reverse, MIXED.reverse
    @table, @box = { k: 1, j: 2.5, 1 => 3 }, self.class::Box.new(1)
  end

  def state = [@state, @text, @list, @long, @other, @table, @box.left, @box.right]

  # The name is in a variable so that this is compiled once, and not again around each program.
  def stretch(turn, to)
    while turn < to
      begin
        note(send(@step, turn))
      rescue StandardError => error
        failed(error)
      end
      turn += 1
    end
  end

  def note(value)
    $log << value
    value
  end

  def failed(error)
    lines = error.backtrace_locations&.filter_map { it.lineno if it.path == __FILE__ }&.uniq
    note([error.class, error.message.sub(/0x\h+/, ""), error.cause.class, lines])
  end

  def cap(value) = value.abs < 1e30 ? value : 7
  def scale(value, by: 2, add: 0) = (value - by) + add
  def pass(...) = scale(...)
  def anonymous(*, **, &) = scale(*, **, &)
  def option(value, options = {}) = options.key?(:add) ? value + options[:add] : options.size
  def gather(value, must:, **rest) = value + must + rest.fetch(:add, rest.size)
  def first_of(first = 7, *rest) = rest.empty? ? first : rest.last
  def middle(first, second = first + 1, *rest, last) = second - last + rest.size
  def spoil(*rest) = (rest[0] = 9; rest.size)
  def descend(depth, value) = depth <= 0 ? value : descend(depth - 1, value + 1) - 2
  def twice = [yield(1), yield(2)].last
  def pairs = yield([3, 4.5])
  def both(left, right) = yield(left, right)
  def maybe(value) = block_given? ? yield(value) : value
  def relay(&) = twice(&)
  def nested = twice { |value| yield value + 1 }
  def ask(&block) = block ? block.call(3) + [1].sum { block&.call(_1) } : 0
  def keep(wanted, &block) = wanted ? (@kept = block).call(1) : yield(1)
  def poke(wanted, &block) = wanted ? block.binding.local_variable_set(:c, 9.25) : yield(1)
  def peek(wanted, &block) = wanted ? block.binding.local_variable_get(:c) : yield(1)
  def toss(value) = throw(:out, value)
  def risky(fails, value) = fails ? raise(Oops, "risky") : value
  def method_missing(name, *rest) = name == :ghost ? rest.first : super

  # Calls the block that was kept, which cannot call itself meanwhile.
  def recall(value)
    kept, @kept = @kept, nil
    kept ? kept.call(value) : value
  ensure
    @kept ||= kept
  end

  def guarded
    yield 1
  ensure
    note(:left)
  end

  def shielded
    yield 1
  rescue Oops, ZeroDivisionError => error
    error.message.size
  end

  def overruled(wanted)
    yield 1
  ensure
    return 5 if wanted
  end

  def counter
    count = 0
    ->(step) { count += step }
  end

  # Redefines a built-in method to do the same, and count its calls.
  def spy(owner, name)
    original = owner.instance_method(name)
    owner.define_method(name) do |*arguments, &block|
      $calls += 1
      original.bind_call(self, *arguments, &block)
    end
  end
end
