# frozen_string_literal: true

Primitive.install_library("console")

# Terminals: their modes, their size and the cursor.
class IO
  class ConsoleMode
    VERSION = "0.8.2"

    def raw!(min: nil, time: nil, intr: nil)
      Primitive.console_raw(self, min || (time ? 0 : 1), (time || 0) * 10, intr)
      self
    end

    def raw(**) = dup.raw!(**)
  end

  def self.console(message = nil, *arguments)
    if message == :close
      @console&.close
      return @console = nil
    end
    @console = File.open("/dev/tty", "r+").tap { |terminal| terminal.sync = true } if !@console || @console.closed?
    message ? @console.__send__(message, *arguments) : @console
  rescue Errno::ENXIO, Errno::ENOENT, Errno::EACCES
    nil
  end

  def raw!(**) = tap { self.console_mode = console_mode.raw!(**) }
  def cooked! = tap { self.console_mode = console_mode.tap { |mode| Primitive.console_cooked(mode) } }
  def echo? = Primitive.console_echoes(console_mode)

  def echo=(on)
    self.console_mode = console_mode.tap { |mode| mode.echo = on }
  end

  def raw(**options) = keeping_console_mode { yield raw!(**options) }
  def cooked = keeping_console_mode { yield cooked! }

  def noecho
    keeping_console_mode do
      self.echo = false
      yield self
    end
  end

  def getch(**) = raw(**, &:getc)

  def getpass(prompt = nil)
    out = equal?($stdin) ? $stderr : self
    out.print(prompt) if prompt
    out.flush
    begin
      noecho { gets("\n") }&.chomp
    ensure
      out.puts
    end
  end

  def iflush = Primitive.console_discard(self, true, false)
  def oflush = Primitive.console_discard(self, false, true)
  def ioflush = Primitive.console_discard(self, true, true)
  def input_pending? = !wait_readable(0).nil?
  def ttyname = (File.realpath("/dev/fd/#{fileno}") if tty?)

  def beep = self << "\a"
  def goto(row, column) = self << format("\e[%d;%dH", row + 1, column + 1)
  def goto_column(column) = self << format("\e[%dG", column + 1)
  def erase_line(mode) = self << format("\e[%dK", mode || 0)
  def erase_screen(mode) = self << format("\e[%dJ", mode || 0)
  def clear_screen = erase_screen(2).goto(0, 0)

  {
    cursor_up: "AB", cursor_down: "BA", cursor_right: "CD", cursor_left: "DC", scroll_forward: "ST",
    scroll_backward: "TS"
  }.each do |name, letters|
    define_method(name) { |count| count == 0 ? self : self << format("\e[%d%s", count.abs, letters[count < 0 ? 1 : 0]) }
  end

  def cursor
    raw do
      syswrite("\e[6n")
      gets("R")&.match(/\e\[(\d+);(\d+)R/)&.captures&.map { |number| number.to_i - 1 }
    end
  end

  def cursor=(position)
    goto(*position)
  end

  private

  def keeping_console_mode
    before = console_mode
    yield
  ensure
    self.console_mode = before if before
  end
end
