# frozen_string_literal: true

class Watched < RuntimeError
  def set_backtrace(lines) = super.tap { puts lines.class }
end

begin
  raise Watched
rescue Watched => e
  p e.backtrace.empty?
end
# prints: Array
# prints: false
