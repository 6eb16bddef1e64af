# frozen_string_literal: true

require "io/console"

reader, writer = IO.pipe
writer.goto(1, 2).cursor_up(-3).erase_line(2).close
p reader.read # prints: "\e[2;3H\e[3B\e[2K"
reader.winsize # raises: Errno::ENOTTY
reader.raw { 1 } # raises: Errno::ENOTTY
