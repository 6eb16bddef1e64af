$stderr = $stdout
warn "one", ["two\n"]
# prints: one
# prints: two
warn "unseen", category: :deprecated
Warning[:deprecated] = true
warn "seen", category: :deprecated # prints: seen
warn "x", category: :gossip # raises: ArgumentError: unknown category: gossip
warn "x", uplevel: -1 # raises: ArgumentError: negative level (-1)

def Warning.warn(text, category: nil) = p([text[/\d+: warning.*/m], category])
def old = warn("old", uplevel: 1, category: :experimental)
old # prints: ["13: warning: old\n", :experimental]

$VERBOSE = true
class Patched
  def once = 1
  alias once once
  def once = 2
  attr_reader :twice
  def twice = 2 # prints: ["21: warning: method redefined; discarding old twice\n", nil]
end

$VERBOSE = nil
old
