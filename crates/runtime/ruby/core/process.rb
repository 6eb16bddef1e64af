# frozen_string_literal: true

# What `Process.times` returns.
Process::Tms = Struct.new(:utime, :stime, :cutime, :cstime)
