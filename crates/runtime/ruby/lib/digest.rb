# frozen_string_literal: true

Primitive.install_library("digest")

# Message digests.
module Digest
  VERSION = "3.2.1"

  # What a digest can do, given `update`, `finish`, `reset` and `block_length`.
  module Instance
    %i[update finish reset block_length].each do |name|
      define_method(name) { |*| raise "#{self.class} does not implement #{name}()" }
    end
    alias << update
    private :finish

    def new = dup.reset
    def digest_length = digest.bytesize
    def length = digest_length
    alias size length

    # The digest of `data` alone, which resets the state, or else of all that has been added.
    def digest(data = (absent = true; nil))
      return clone.__send__(:finish) if absent

      reset
      update(data)
      digest!
    end

    def digest!
      result = finish
      reset
      result
    end

    def hexdigest(*data) = Digest.hexencode(digest(*data))
    def hexdigest! = Digest.hexencode(digest!)
    def base64digest(data = nil) = [data ? digest(data) : digest].pack("m0")
    def base64digest! = [digest!].pack("m0")
    def to_s = hexdigest
    def inspect = "#<#{self.class}: #{hexdigest}>"
    def ==(other) = Instance === other ? digest == other.digest : to_s == String.try_convert(other)

    def file(path)
      File.open(path, "rb") do |file|
        chunk = +""
        update(chunk) while file.read(65_536, chunk)
      end
      self
    end
  end

  # The parent of all digests.
  class Class
    include Instance

    class << self
      def digest(data = raise(ArgumentError, "no data given"), *args) = new(*args).digest(data)
      def hexdigest(*args) = Digest.hexencode(digest(*args))
      def base64digest(data, *args) = [digest(data, *args)].pack("m0")
      def file(path, *args) = new(*args).file(path)
    end
  end

  # A digest that leaves the work to another, in `@state`, which it chooses when it is made.
  module Delegating
    def update(data) = tap { @state << data }
    alias << update

    def reset = tap { @state.reset }
    def block_length = @state.block_length
    def digest_length = @state.digest_length

    private

    def initialize_copy(_original)
      @state = @state.dup
    end

    def finish = @state.digest!
  end
  private_constant :Delegating

  # SHA-2, with a length that is chosen when it is made.
  class SHA2 < Class
    include Delegating

    def initialize(bits = 256)
      super()
      algorithm = { 256 => SHA256, 384 => SHA384, 512 => SHA512 }[bits]
      raise ArgumentError, "unsupported bit length: #{bits.inspect}" unless algorithm

      @state = algorithm.new
    end

    def inspect = "#<#{self.class}:#{digest_length * 8} #{hexdigest}>"
  end

  def self.const_missing(name)
    path = "digest/#{name.downcase}"
    begin
      require path
    rescue LoadError
      raise LoadError, "library not found for class Digest::#{name} -- #{path}"
    end
    const_defined?(name, false) ? const_get(name, false) : super
  end
end

# The digest class with a name.
def Digest(name) = Digest.const_get(name)
