# frozen_string_literal: true

class IO
  # A window on some bytes: its own, a string's, a file's or another buffer's.
  class Buffer
    include Comparable

    LockedError = Class.new(RuntimeError)
    AllocationError = Class.new(RuntimeError)
    AccessError = Class.new(RuntimeError)
    InvalidatedError = Class.new(RuntimeError)
    MaskError = Class.new(ArgumentError)

    PAGE_SIZE = 4096
    DEFAULT_SIZE = 16 * PAGE_SIZE
    LITTLE_ENDIAN = HOST_ENDIAN = 4
    BIG_ENDIAN = NETWORK_ENDIAN = 8
    FLAGS = { EXTERNAL: 1, INTERNAL: 2, MAPPED: 4, SHARED: 8, LOCKED: 32, PRIVATE: 64, READONLY: 128 }.freeze
    FLAGS.each do |name, bit|
      const_set(name, bit)
      define_method(:"#{name.downcase}?") { @flags.anybits?(bit) }
    end

    # Each type's directive for `pack`, and its size.
    TYPES = {
      U8: ["C", 1], S8: ["c", 1], u16: ["S<", 2], U16: ["S>", 2], s16: ["s<", 2], S16: ["s>", 2],
      u32: ["L<", 4], U32: ["L>", 4], s32: ["l<", 4], S32: ["l>", 4], u64: ["Q<", 8], U64: ["Q>", 8],
      s64: ["q<", 8], S64: ["q>", 8], f32: ["e", 4], F32: ["g", 4], f64: ["E", 8], F64: ["G", 8]
    }.tap { |types| types.default_proc = proc { raise ArgumentError, "Invalid type name!" } }.freeze

    # Bytes in a string, which keeps its encoding.
    InString = Struct.new(:string) do
      def read(offset, length) = string.byteslice(offset, length).force_encoding(Encoding::BINARY)

      def write(offset, bytes)
        encoding = string.encoding
        string.force_encoding(Encoding::BINARY).bytesplice(offset, bytes.bytesize, bytes.b).force_encoding(encoding)
      end
    end

    # Bytes in a file, which other processes see at once, as they would in a mapping.
    InFile = Struct.new(:file) do
      def read(offset, length) = file.pread(length, offset)
      def write(offset, bytes) = file.pwrite(bytes, offset)
    end

    # Checks of arguments.
    module Check
      def self.count(value, name)
        raise TypeError, "not an Integer" unless value.is_a?(Integer)
        raise ArgumentError, "#{name} can't be negative!" if value.negative?

        value
      end

      def self.buffer(value)
        return value if value.is_a?(Buffer)

        raise TypeError, "wrong argument type #{value.nil? ? "nil" : value.class} (expected IO::Buffer)"
      end

      def self.mapping(whole, size, offset)
        raise ArgumentError, "Size can't be zero!" if size && count(size, "Size").zero?
        raise ArgumentError, "Invalid negative or zero file size!" if whole.zero?
        raise ArgumentError, "Size can't be larger than file size!" if size && size > whole
        raise ArgumentError, "Offset can't be negative!" if offset.negative?
        raise ArgumentError, "Offset too large!" if offset + (size || 0) > whole

        size || (whole - offset)
      end
    end
    private_constant :FLAGS, :TYPES, :InString, :InFile, :Check

    class << self
      def for(string)
        string = String.new(string) unless string.is_a?(String)
        return over(InString.new(string.dup.freeze), 0, string.bytesize, EXTERNAL | READONLY) unless block_given?

        begin
          yield buffer = over(InString.new(string), 0, string.bytesize, EXTERNAL | (string.frozen? ? READONLY : 0))
        ensure
          buffer&.free
        end
      end

      def string(length)
        raise TypeError, "not an Integer" unless length.is_a?(Integer)
        raise ArgumentError, "negative string size (or size too big)" if length.negative?

        bytes = "\0".b * length
        raise LocalJumpError, "no block given" unless block_given?

        bytes.tap { |string| self.for(string) { |buffer| yield buffer } }
      end

      def map(file, size = nil, offset = 0, flags = 0)
        offset = [offset].pack("q").unpack1("q")
        size = Check.mapping(file.size, size, offset)
        flags = MAPPED | (flags & (PRIVATE | READONLY))
        return over(InString.new(file.pread(size, offset)), 0, size, flags) if flags.anybits?(PRIVATE)
        raise Errno::EACCES, "io_buffer_map_file:mmap" unless flags.anybits?(READONLY) || writable?(file)

        over(InFile.new(file.dup), offset, size, flags | EXTERNAL | SHARED)
      end

      def size_of(types) = Array(types).sum { |type| TYPES[type][1] }

      private

      def over(...) = allocate.__send__(:view, ...)

      def writable?(file)
        file.pwrite("", 0)
      rescue IOError
        false
      end
    end

    attr_reader :size

    def initialize(size = DEFAULT_SIZE, flags = (Check.count(size, "Size") < PAGE_SIZE ? INTERNAL : MAPPED))
      if Check.count(size, "Size").zero?
        view(nil, 0, 0, 0)
      elsif Check.count(flags, "Flags").anybits?(INTERNAL | MAPPED)
        view(InString.new("\0".b * size), 0, size, flags)
      else
        raise AllocationError, "Could not allocate buffer!"
      end
    end

    def initialize_copy(original)
      bytes = original.get_string
      initialize(bytes.bytesize)
      set_string(bytes)
    end

    def empty? = @size.zero?
    def null? = @memory.nil?
    def valid? = null? || @source.nil? || @source.covers?(@memory, @start + @size)

    def locked
      raise LockedError, "Buffer already locked!" if locked?

      begin
        @flags |= LOCKED
        yield self
      ensure
        @flags &= ~LOCKED
      end
    end

    def free
      raise LockedError, "Buffer is locked!" if locked?

      @memory.file.close if @memory.is_a?(InFile) && !@source
      view(nil, 0, 0, 0)
    end

    def transfer
      raise LockedError, "Cannot transfer ownership of locked buffer!" if locked?

      self.class.allocate.view(@memory, @start, @size, @flags, @source).tap { view(nil, 0, 0, 0) }
    end

    def resize(size)
      Check.count(size, "Size")
      raise LockedError, "Cannot resize locked buffer!" if locked?
      raise AccessError, "Cannot resize external buffer!" if external?
      return free if size.zero?
      return tap { initialize(size) } if null?

      bytes = get_string(0, [size, @size].min).ljust(size, "\0")
      return view(InString.new(bytes), 0, size, INTERNAL) if @source

      @memory.string = bytes
      view(@memory, 0, size, @flags)
    end

    def slice(offset = 0, length = nil)
      length = span(offset, length)
      self.class.allocate.view(@memory, @start + offset, length, @flags & READONLY, @source || keeper)
    end

    def get_string(offset = 0, length = nil, encoding = nil)
      length = span(offset, length)
      (length.zero? ? "".b : @memory.read(@start + offset, length)).force_encoding(encoding || Encoding::BINARY)
    end

    def set_string(string, offset = 0, length = nil, source_offset = 0)
      raise AccessError, "Buffer is not writable!" if readonly? || frozen?

      rest = String.new(string).byteslice(Check.count(source_offset, "Offset")..)
      raise ArgumentError, "The given source offset is bigger than the buffer size!" unless rest
      if Check.count(length ||= rest.bytesize, "Length") > rest.bytesize
        raise ArgumentError, "Specified source offset+length is bigger than the buffer size!"
      end

      @memory.write(@start + offset, rest.byteslice(0, length)) if span(offset, length).positive?
      length
    end

    def copy(source, *range) = set_string(Check.buffer(source).get_string, *range)
    def clear(value, offset = 0, length = nil) = tap { set_string([value].pack("C") * span(offset, length), offset) }
    def <=>(other) = [size, get_string] <=> [Check.buffer(other).size, other.get_string]

    def get_value(type, offset) = get_values([type], offset)[0]
    def set_value(type, offset, value) = set_values([type], offset, [value])
    def get_values(types, offset) = get_string(offset, Buffer.size_of(types)).unpack(directives(types))

    def set_values(types, offset, values)
      raise ArgumentError, "Argument buffer_types and values must have equal length!" if types.size != values.size

      offset + set_string(values.pack(directives(types)), offset)
    end

    def each(type, offset = 0, count = nil)
      return enum_for(:each, type, offset, count) unless block_given?

      width = Buffer.size_of(type)
      (count || ((size - offset) / width)).times { yield offset + (it * width), get_value(type, offset + (it * width)) }
      self
    end

    def values(...) = each(...).map { |_, value| value }

    def each_byte(offset = 0, count = nil)
      block_given? ? each(:U8, offset, count) { |_, byte| yield byte } : enum_for(:each_byte, offset, count)
    end

    { and: :&, or: :|, xor: :^ }.each do |name, operator|
      define_method(operator) { |mask| Buffer.new(size).tap { it.copy(self) }.public_send(:"#{name}!", mask) }
      define_method(:"#{name}!") do |mask|
        raise MaskError, "Zero-length mask given!" if Check.buffer(mask).empty?

        masks = mask.get_string.bytes
        bytes = get_string.bytes.each_with_index.map { |byte, at| byte.public_send(operator, masks[at % masks.size]) }
        tap { set_string(bytes.pack("C*")) }
      end
    end

    def ~ = self ^ Buffer.for("\xFF")
    def not! = xor!(Buffer.for("\xFF"))

    def read(io, length = nil, offset = 0) = fill(length, offset) { |most, _| io.readpartial(most) }
    def pread(io, from, length = nil, offset = 0) = fill(length, offset) { |most, done| io.pread(most, from + done) }
    def write(io, length = nil, offset = 0) = io.write(get_string(offset, length&.nonzero?)).tap { io.flush }
    def pwrite(io, from, length = nil, offset = 0) = io.pwrite(get_string(offset, length&.nonzero?), from)

    def hexdump(offset = 0, length = nil, width = 16)
      return if null?

      get_string(offset, [length || size, size - offset].min).bytes.each_slice(width).with_index.map do |bytes, row|
        digits = bytes.map { |byte| format(" %02x", byte) }.join.ljust(3 * width)
        format("0x%08x:%s %s", offset + (row * width), digits, bytes.pack("C*").tr("^ -~", "."))
      end.join("\n")
    end

    def to_s
      words = [("NULL" if null?), *FLAGS.filter_map { |name, bit| name if @flags.anybits?(bit) }]
      words = [*words, ("SLICE" if @source), ("INVALID" unless valid?)].compact
      format("#<%s 0x%016x+%d %s>", self.class, null? ? 0 : @memory.object_id + @start, size, words.join(" "))
    end

    def inspect
      return to_s if empty? || !valid?

      "#{self}\n#{hexdump(0, 512)}#{"\n(and #{size - 512} more bytes not printed)" if size > 512}"
    end

    protected

    def covers?(memory, limit) = @memory.equal?(memory) && limit <= @start + @size

    def view(memory, start, size, flags, source = nil)
      @memory = memory
      @start = start
      @size = size
      @flags = flags
      @source = source
      self
    end

    private

    def directives(types) = types.map { |type| TYPES[type][0] }.join

    # What a slice depends on. A string's bytes last as long as the string, whatever becomes of its buffer.
    def keeper = internal? || mapped? ? self : self.class.allocate.view(@memory, @start, @size, @flags)

    def span(offset, length)
      raise InvalidatedError, "Buffer has been invalidated!" unless valid?
      if Check.count(offset, "Offset") > size && !length
        raise ArgumentError, "The given offset is bigger than the buffer size!"
      end
      return length || (size - offset) if !length || offset + Check.count(length, "Length") <= size

      raise ArgumentError, "Specified offset+length is bigger than the buffer size!"
    end

    def fill(length, offset)
      least = span(offset, length)
      done = 0
      loop do
        done += set_string(yield(size - offset - done, done), offset + done)
        return done if done >= least
      end
    rescue EOFError
      done
    end
  end
end
