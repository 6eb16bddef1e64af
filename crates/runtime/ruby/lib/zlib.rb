# frozen_string_literal: true

Primitive.install_library("zlib")

# Checksums, and deflating and inflating.
module Zlib
  VERSION = "3.2.2"
  # The version whose formats and interface these follow.
  ZLIB_VERSION = "1.3.1"
  {
    BINARY: 0, ASCII: 1, TEXT: 1, UNKNOWN: 2, NO_COMPRESSION: 0, BEST_SPEED: 1, BEST_COMPRESSION: 9,
    DEFAULT_COMPRESSION: -1, DEFAULT_STRATEGY: 0, FILTERED: 1, HUFFMAN_ONLY: 2, RLE: 3, FIXED: 4, MAX_WBITS: 15,
    DEF_MEM_LEVEL: 8, MAX_MEM_LEVEL: 9, NO_FLUSH: 0, SYNC_FLUSH: 2, FULL_FLUSH: 3, FINISH: 4,
    OS_CODE: 3, OS_UNKNOWN: 255
  }.each { |name, number| const_set(name, number) }
  %i[MSDOS AMIGA VMS UNIX VMCMS ATARI OS2 MACOS ZSYSTEM CPM TOPS20 WIN32 QDOS RISCOS].each_with_index do |name, code|
    const_set(:"OS_#{name}", code)
  end

  module_function

  def zlib_version = ZLIB_VERSION.dup
  def crc32(data = nil, start = nil) = Primitive.zlib_crc32(IO === data ? data.read : data || "", (data && start) || 0)
  def crc32_combine(first, second, length) = Primitive.zlib_crc32_combine(first, second, length)
  def crc_table = Array.new(256) { |byte| Zlib.crc32(byte.chr, 0xffffffff) ^ 0xffffffff }

  def adler32(data = nil, start = nil)
    Primitive.zlib_adler32(IO === data ? data.read : data || "", (data && start) || 1)
  end

  def adler32_combine(first, second, length)
    low = (first & 0xffff) - 1
    ((((first >> 16) + (second >> 16) + (length * low)) % 65_521) << 16) | ((low + (second & 0xffff)) % 65_521)
  end

  def deflate(data, level = nil, &) = Deflate.new(level).deflate(data, FINISH, &)
  def inflate(data, &) = Inflate.inflate(data, &)

  def gzip(data, level: nil, strategy: nil)
    require "stringio"
    GzipWriter.new(StringIO.new("".b), level, strategy).tap { it.mtime = 0 }.tap { it << data.to_str }.finish.string
  end

  def gunzip(data)
    require "stringio"
    GzipReader.wrap(StringIO.new(data), &:read).force_encoding(Encoding::BINARY)
  end

  # Bytes go in at one end, and gather at the other until they are taken.
  class ZStream
    CHUNK = 16_384
    private_constant :CHUNK

    def initialize
      @lock = Thread::Mutex.new
      reset
    end

    def reset
      check_open
      @stream = nil
      @input = "".b
      @output = "".b
      @finished = false
      @total_in = @total_out = 0
      @adler = 1
      nil
    end

    def close = check_open.then { @closed = true }.then { nil }
    def closed? = @closed == true
    def finished? = check_open.then { @finished }
    def total_in = check_open.then { @total_in }
    def total_out = check_open.then { @total_out }
    def adler = check_open.then { @adler }
    def avail_in = @input.bytesize
    def avail_out = 0
    def data_type = BINARY
    def flush_next_in = @input.slice!(0..)
    def set_dictionary(words) = words.tap { Primitive.zlib_set_dictionary(stream, words) }
    def finish(&) = run("", FINISH, &).then { flush_next_out(&) }
    alias end close
    alias ended? closed?
    alias stream_end? finished?

    # The output grows by itself, so there is no room to set aside.
    def avail_out=(_size)
      check_open
    end

    def flush_next_out
      return @output.slice!(0..) unless block_given?

      yield @output.slice!(0..) if @finished && !@output.empty?
    end

    private

    def check_open = (raise Error, "stream is not ready" if @closed)

    def run(data, flush)
      check_open
      bytes = String.try_convert(data) or raise TypeError, "no implicit conversion of #{data.class} into String"
      @lock.synchronize do
        @input << bytes.b
        until @finished
          outcome = step(flush)
          yield @output.slice!(0, CHUNK) while block_given? && @output.bytesize >= CHUNK
          next supply_dictionary(outcome) if Integer === outcome
          break unless outcome
        end
      end
    end

    def step(flush)
      before = @output.bytesize
      taken, outcome = Primitive.zlib_step(stream, @input, @output, flush)
      @adler = Zlib.adler32(Deflate === self ? @input.byteslice(0, taken) : @output.byteslice(before..), @adler)
      @input = @input.byteslice(taken..)
      @total_in += taken
      @total_out += @output.bytesize - before
      @finished = outcome == :end
      outcome
    end
  end

  # The strategy and the memory level are hints, which this compressor does without.
  class Deflate < ZStream
    def self.deflate(...) = Zlib.deflate(...)

    def initialize(level = nil, window_bits = nil, _memory_level = nil, _strategy = nil)
      @level = level || DEFAULT_COMPRESSION
      @window_bits = window_bits || MAX_WBITS
      super()
      stream
    end

    def initialize_copy(_original) = Primitive.refuse("Copying a Zlib::Deflate")

    def deflate(data, flush = NO_FLUSH, &) = run(data || "", data ? flush : FINISH, &).then { flush_next_out(&) }
    def <<(data) = tap { run(data, NO_FLUSH) }
    def flush(mode = SYNC_FLUSH, &) = deflate("", mode, &)

    def params(level, _strategy)
      run("", SYNC_FLUSH) if @total_in > 0
      Primitive.zlib_set_level(stream, @level = level || DEFAULT_COMPRESSION)
    end

    private

    def stream = @stream ||= Primitive.zlib_open(@level, @window_bits)
  end

  class Inflate < ZStream
    def self.inflate(data, &)
      stream = new
      stream.__send__(:run, data, NO_FLUSH, &)
      stream.finish(&)
    end

    def initialize(window_bits = nil)
      @window_bits = window_bits || MAX_WBITS
      @dictionaries = {}
      super()
    end

    def inflate(data, buffer: nil, &block)
      return inflate(data) { |chunk| block.call(buffer.replace(chunk)) } if buffer && block
      return finish(&block) unless data

      was_finished = finished?
      run(data, NO_FLUSH, &block)
      result = was_finished ? "".b : flush_next_out(&block)
      @output << flush_next_in if @finished
      buffer && result ? buffer.replace(result) : result
    end

    def <<(data)
      run(data, NO_FLUSH) if data
      @output << flush_next_in if @finished
      self
    end

    def finish(&)
      run("", FINISH, &)
      raise BufError, "buffer error" unless @finished

      flush_next_out(&)
    end

    def add_dictionary(words) = (@dictionaries[Zlib.adler32(words)] = words).then { nil }

    private

    def supply_dictionary(checksum)
      Primitive.zlib_set_dictionary(stream, @dictionaries.fetch(checksum) { raise NeedDict, "need dictionary" })
    end

    def step(flush) = (super if @stream || !@input.empty?)

    # With 32 added to the window's bits, the first byte tells which header there is.
    def stream
      @stream ||= Primitive.zlib_open(nil, @window_bits - (@window_bits < 32 ? 0 : @input.getbyte(0) == 0x1f ? 16 : 32))
    end
  end
end

require "zlib/gzip"
