# frozen_string_literal: true

require "fcntl"

# Turns the descriptor's non-blocking mode on and off.
class IO
  def nonblock? = fcntl(Fcntl::F_GETFL).anybits?(NONBLOCK)

  def nonblock=(on)
    flags = fcntl(Fcntl::F_GETFL)
    fcntl(Fcntl::F_SETFL, on ? flags | NONBLOCK : flags & ~NONBLOCK)
  end

  def nonblock(on = true)
    before = nonblock?
    begin
      self.nonblock = on
      yield self
    ensure
      self.nonblock = before
    end
  end
end
