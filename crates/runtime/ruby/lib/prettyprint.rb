# frozen_string_literal: true

# Lays text out in groups, each of which breaks into lines only if it does not fit. Text is held back while a break
# before it is undecided; once the line overflows, the outermost group with an undecided break is broken.
class PrettyPrint
  VERSION = "0.2.0"

  # `waiting` counts its breaks that are held back.
  Group = Struct.new(:depth, :waiting, :broken) do
    def break? = broken
    def break = self.broken = true
  end
  # A piece that is held back: text, or a possible break of `group`.
  Piece = Struct.new(:text, :width, :group, :indent)
  private_constant :Piece

  def self.format(output = +"", maxwidth = 79, newline = "\n", genspace = ->(count) { " " * count })
    printer = PrettyPrint.new(output, maxwidth, newline, &genspace)
    yield printer
    printer.flush
    output
  end

  def self.singleline_format(output = +"", *)
    yield SingleLine.new(output)
    output
  end

  attr_reader :output, :maxwidth, :newline, :genspace, :indent

  def initialize(output = +"", maxwidth = 79, newline = "\n", &genspace)
    @output = output
    @maxwidth = maxwidth
    @newline = newline
    @genspace = genspace || ->(count) { " " * count }
    @indent = @column = @held_width = 0
    @held = []
    @open = [Group.new(0, 0, false)]
  end

  def current_group = @open.last

  def text(text, width = text.length)
    return hold(Piece.new(text, width)) unless @held.empty?

    @output << text
    @column += width
  end

  def breakable(separator = " ", width = separator.length)
    group = @open.last
    if group.broken
      flush
      start_line(@indent)
    else
      group.waiting += 1
      hold(Piece.new(separator, width, group, @indent))
    end
  end

  def fill_breakable(separator = " ", width = separator.length) = group { breakable(separator, width) }

  def group(indent = 0, opener = "", closer = "", opener_width = opener.length, closer_width = closer.length, &block)
    text(opener, opener_width)
    group_sub { nest(indent, &block) }
    text(closer, closer_width)
  end

  def group_sub
    @open << Group.new(@open.size, 0, false)
    yield
  ensure
    @open.pop
  end

  def nest(indent)
    @indent += indent
    yield
  ensure
    @indent -= indent
  end

  def break_outmost_groups
    while @column + @held_width > @maxwidth
      outermost = @held.filter_map(&:group).reverse!.min_by(&:depth)
      # The groups around it have not come to a break yet, and cannot fit either.
      @open.first(outermost ? outermost.depth : @open.size).each(&:break)
      return unless outermost

      outermost.break
      release until outermost.waiting == 0
      release until @held.empty? || @held.first.group
    end
  end

  def flush
    release until @held.empty?
  end

  # Takes the same calls, and never breaks a line.
  class SingleLine
    def initialize(output, *)
      @output = output
      @first = [true]
    end

    def text(text, _width = nil) = @output << text
    def breakable(separator = " ", _width = nil) = @output << separator
    alias fill_breakable breakable
    def nest(_indent) = yield
    def flush = nil
    def first? = @first.last.tap { @first[-1] = false }

    def group(_indent = nil, opener = "", closer = "", *)
      @first << true
      @output << opener
      yield
      @output << closer
      @first.pop
    end
  end

  private

  def hold(piece)
    @held << piece
    @held_width += piece.width
    break_outmost_groups
  end

  def release
    piece = @held.shift
    @held_width -= piece.width
    if (group = piece.group)
      group.waiting -= 1
      return start_line(piece.indent) if group.broken
    end
    @output << piece.text
    @column += piece.width
  end

  def start_line(indent)
    @output << @newline
    @output << @genspace.call(indent)
    @column = indent
  end
end
