# frozen_string_literal: true

module Zlib
  # The gzip format: a header and a checksum around a raw deflated stream.
  class GzipFile
    class Error < Zlib::Error
      # What had been read, and not used, when the fault was found.
      attr_reader :input

      def initialize(message = nil, input = nil)
        super(*message)
        @input = input
      end

      def inspect = input ? "#{super.chop}, input=#{input.inspect}>" : super
    end

    class NoFooter < Error; end
    class CRCError < Error; end
    class LengthError < Error; end

    MAGIC = "\x1f\x8b".b.freeze
    HAS_CHECKSUM = 2
    HAS_EXTRA = 4
    HAS_NAME = 8
    HAS_COMMENT = 16
    private_constant :MAGIC, :HAS_CHECKSUM, :HAS_EXTRA, :HAS_NAME, :HAS_COMMENT

    def self.wrap(*, **)
      file = new(*, **)
      return file unless block_given?

      begin
        yield file
      ensure
        file.close
      end
    end

    attr_accessor :sync

    def initialize(io, encoding: nil, external_encoding: nil, internal_encoding: nil, **)
      @io = io
      @crc = @size = 0
      @sync = false
      outer, inner = encoding.is_a?(String) ? encoding.split(":") : encoding
      @encoding = Encoding.find(external_encoding || outer || Encoding.default_external)
      @internal_encoding = internal_encoding || inner
      define_singleton_method(:path) { io.path } if io.respond_to?(:path)
    end

    def to_io = @io || raise(Error, "closed gzip stream")
    def closed? = @io.nil?
    def close = (finish.tap { |io| io.close if io.respond_to?(:close) } unless closed?)
    def finish = to_io.tap { @io = nil }
    def crc = to_io && @crc
    def level = to_io && @level
    def os_code = to_io && @os_code
    def mtime = to_io && Time.at(@mtime || 0)
    def orig_name = to_io && @orig_name.dup
    def comment = to_io && @comment.dup
    def external_encoding = @encoding
    def total_in = @stream.total_in
    def total_out = @stream.total_out

    private

    def account(data)
      @crc = Zlib.crc32(data, @crc)
      @size += data.bytesize
      data
    end
  end

  class GzipWriter < GzipFile
    def self.open(path, ...) = wrap(File.open(path, "wb"), ...)

    def initialize(io, level = nil, strategy = nil, **)
      super(io, **)
      @level = level || DEFAULT_COMPRESSION
      @os_code = OS_CODE
      @stream = Deflate.new(level, -MAX_WBITS, nil, strategy)
    end

    def mtime=(time)
      @mtime = Integer(before_header(time))
    end

    def orig_name=(name)
      @orig_name = before_header(name.to_str[/[^\0]*/])
    end

    def comment=(text)
      @comment = before_header(text.to_str[/[^\0]*/])
    end

    def write(*objects)
      objects.sum do |object|
        data = account(object.to_s)
        emit(@stream.deflate(data, @sync ? SYNC_FLUSH : NO_FLUSH))
        data.bytesize
      end
    end

    def <<(object) = tap { write(object) }
    def print(*objects) = write(*objects).then { nil }
    def printf(...) = print(format(...))
    def putc(character) = character.tap { write(String === character ? character[0] : (character.to_int & 255).chr) }
    def puts(*objects) = print(*(objects.empty? ? "\n" : objects.flatten.map { "#{it.to_s.delete_suffix("\n")}\n" }))
    def pos = @size
    alias tell pos

    def flush(mode = SYNC_FLUSH)
      emit(@stream.flush(mode))
      @io.flush if @io.respond_to?(:flush)
      self
    end

    def finish
      emit(@stream.finish << [@crc, @size].pack("VV"))
      super
    end

    private

    def before_header(value) = to_io && @has_header ? raise(GzipFile::Error, "header is already written") : value

    def emit(bytes)
      bytes = header + bytes unless @has_header
      @has_header = true
      to_io.write(bytes) unless to_io && bytes.empty?
    end

    def header
      flags = (@orig_name ? HAS_NAME : 0) | (@comment ? HAS_COMMENT : 0)
      effort = { BEST_SPEED => 4, BEST_COMPRESSION => 2 }.fetch(@level, 0)
      texts = [@orig_name, @comment].compact
      [MAGIC, 8, flags, @mtime ||= Time.now.to_i, effort, @os_code, *texts].pack("a2CCVCC#{"Z*" * texts.size}")
    end
  end

  class GzipReader < GzipFile
    include Enumerable

    def self.open(path, ...) = wrap(File.open(path, "rb"), ...)

    def self.zcat(io, options = {}, &block)
      parts = []
      until io.eof?
        reader = new(io, **options)
        block ? reader.each(&block) : parts << reader.read
        io.pos -= reader.unused.to_s.bytesize
      end
      parts.join unless block
    end

    attr_accessor :lineno

    def initialize(io, options = {}, **)
      super(io, **options, **)
      start
    end

    def pos = @size - @ready.bytesize
    def eof? = !fill(1)
    def unused = (@raw.dup if to_io && @checked && !@raw.empty?)
    alias tell pos
    alias eof eof?

    def rewind
      to_io.seek(-@fetched, IO::SEEK_CUR)
      start
      0
    end

    def read(length = nil, buffer = nil)
      raise ArgumentError, "negative length #{length} given" if length&.negative?

      fill(length || Float::INFINITY)
      data = length ? (take(length) unless @ready.empty? && length > 0) : text(take(@ready.bytesize))
      buffer&.replace(data || "".b)
      data && (buffer || data)
    end

    def readpartial(length, buffer = nil)
      raise EOFError, "end of file reached" if length > 0 && eof?

      read([length, @ready.bytesize].min, buffer)
    end

    def getbyte = read(1)&.getbyte(0)
    def getc = (text(take(@ready.byteslice(0, 8).force_encoding(@encoding)[0].bytesize)) if fill(8) || !@ready.empty?)
    def ungetbyte(byte) = ungetc((String === byte ? byte.getbyte(0) : byte.to_int & 255).chr)

    def ungetc(character)
      return ungetbyte(character) if Integer === character

      @ready = String.new(character).b + @ready
      nil
    end

    def gets(separator = $/, limit = nil, chomp: false)
      return gets($/, separator, chomp:) if Integer === separator
      return text("".b) if limit == 0

      skip_newlines if separator == ""
      return if eof?

      ending = separator == "" ? "\n\n" : separator&.b
      line = take(line_length(ending, limit&.positive? ? limit : Float::INFINITY))
      skip_newlines if separator == ""
      @lineno += 1
      text(chomp && ending ? line.chomp(ending) : line)
    end

    { readbyte: :getbyte, readchar: :getc, readline: :gets }.each do |name, reader|
      define_method(name) { |*args, **options|
        __send__(reader, *args, **options) or raise EOFError, "end of file reached"
      }
    end

    { each_byte: :getbyte, each_char: :getc, each: :gets }.each do |name, reader|
      define_method(name) do |*args, **options, &block|
        return to_enum(name, *args, **options) unless block

        while (item = __send__(reader, *args, **options))
          block.call(item)
        end
        self if reader == :gets
      end
    end

    alias each_line each

    def readlines(...) = each(...).to_a

    private

    def start
      @stream = Inflate.new(-MAX_WBITS)
      @raw = "".b
      @ready = "".b
      @crc = @size = @lineno = @fetched = 0
      @checked = false
      read_header
    end

    def read_header
      start = raw(10).to_s
      magic, scheme, flags, @mtime, effort, @os_code = start.unpack("a2CCVCC")
      raise GzipFile::Error.new("not in gzip format", (start + @raw if @fetched > 0)) unless magic == MAGIC
      raise GzipFile::Error, "unsupported compression method" unless scheme == 8

      @level = { 4 => BEST_SPEED, 2 => BEST_COMPRESSION }.fetch(effort, DEFAULT_COMPRESSION)
      header_bytes(header_bytes(2).unpack1("v")) if flags.anybits?(HAS_EXTRA)
      @orig_name = header_text if flags.anybits?(HAS_NAME)
      @comment = header_text if flags.anybits?(HAS_COMMENT)
      header_bytes(2) if flags.anybits?(HAS_CHECKSUM)
    end

    def header_bytes(count) = raw(count) || raise(GzipFile::Error, "not in gzip format")
    def header_text = Enumerator.produce { header_bytes(1) }.take_while { it != "\0" }.join

    # Reads more of the file, and says whether there was any.
    def fetch
      data = @io.respond_to?(:readpartial) ? @io.readpartial(2048) : @io.read(2048)
      @fetched += data.bytesize if data
      data && (@raw << data.b)
    rescue EOFError
      nil
    end

    def raw(count)
      nil while @raw.bytesize < count && fetch
      @raw.slice!(0, count) if @raw.bytesize >= count
    end

    # Inflates until some bytes are ready, and says whether they are.
    def fill(count)
      to_io
      until @ready.bytesize >= count || @stream.finished?
        raise GzipFile::Error, "unexpected end of file" if @raw.empty? && !fetch

        @ready << account(@stream.inflate(@raw.slice!(0..)))
        @raw = @stream.flush_next_out if @stream.finished?
      end
      check_footer if @ready.empty?
      @ready.bytesize >= count
    end

    def take(count)
      data = @ready.byteslice(0, count)
      @ready = @ready.byteslice(data.bytesize..)
      check_footer if @ready.empty?
      data
    end

    def check_footer
      return if @checked || !@stream.finished?

      @checked = true
      crc, size = (raw(8) || raise(NoFooter, "footer is not found")).unpack("VV")
      raise CRCError, "invalid compressed data -- crc error" unless crc == @crc
      raise LengthError, "invalid compressed data -- length error" unless size == @size & 0xffffffff
    end

    def line_length(ending, limit)
      searched = 0
      until (found = ending && @ready.byteindex(ending, searched)) || @ready.bytesize >= limit || @stream.finished?
        searched = [@ready.bytesize - ending.to_s.bytesize, 0].max
        fill(@ready.bytesize + 1)
      end
      length = found ? found + ending.bytesize : @ready.bytesize
      length < limit ? length : character_end(limit)
    end

    # A limit does not cut a character in two.
    def character_end(limit)
      fill(limit + 3)
      length = 0
      @ready.byteslice(0, limit + 3).force_encoding(@encoding).each_char do |character|
        break if (length += character.bytesize) >= limit
      end
      length
    end

    def skip_newlines = (take(1) while fill(1) && @ready.start_with?("\n"))
    def text(bytes) = bytes.force_encoding(@encoding).then { @internal_encoding ? it.encode(@internal_encoding) : it }
  end
end
