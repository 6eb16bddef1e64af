# frozen_string_literal: true

# rescue, else, ensure and retry, and what $! holds on each way out.
def trace
  steps = []
  yield steps
  steps
rescue => error
  steps << error.message
end

p(trace { |s| begin; s << 1; rescue; s << 2; else s << 3; ensure s << 4; end }) # prints: [1, 3, 4]
p(trace { |s| begin; raise "a"; rescue *[IOError, RuntimeError] => e; s << e.message; end; s << $! })
# prints: ["a", nil]
p(trace { |s| begin; raise "a"; ensure s << $!.message; end }) # prints: ["a", "a"]
p(trace { |s| begin; s << 0; raise "again" if s.size < 3; rescue; retry; end }) # prints: [0, 0, 0]
p(trace { |s| begin; raise "a"; rescue 42; end }) # prints: ["class or module required for rescue clause"]
p(trace { |s| begin; raise "a"; rescue; raise "b" rescue s << $!.cause.message; s << $!.message; end })
# prints: ["a", "a"]
p(trace { |s| while true do begin; raise "a"; rescue; break; ensure s << $!; end end }) # prints: [nil]
p(trace { |s| catch(:out) { begin; throw :out; ensure s << :thrown; end } }) # prints: [:thrown]

def overridden
  return :body
ensure
  return :ensure
end
p overridden # prints: :ensure

def value_is_fixed_first
  value = 1
  return value
ensure
  value = 2
end
p value_is_fixed_first # prints: 1

def ensure_runs_once(steps)
  begin
    return
  rescue
    steps << :wrongly_rescued
  ensure
    steps << :ensure
    raise "from ensure"
  end
end
p(trace { |s| ensure_runs_once(s) }) # prints: [:ensure, "from ensure"]

def through_a_block(steps)
  [1].each { begin; return; ensure steps << :block; end }
ensure
  steps << :method
end
p(trace { |s| through_a_block(s) }) # prints: [:block, :method]
p((Integer("x") rescue :fallback)) # prints: :fallback
