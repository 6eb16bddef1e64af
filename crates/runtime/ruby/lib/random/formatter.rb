# frozen_string_literal: true

class Random
  # Random text of several kinds, for any object that has `bytes`.
  module Formatter
    ALPHANUMERIC = [*"A".."Z", *"a".."z", *"0".."9"].map(&:freeze).freeze

    def random_bytes(count = nil) = gen_random(count ? count.to_int : 16)
    def hex(count = nil) = random_bytes(count).unpack1("H*")
    def base64(count = nil) = [random_bytes(count)].pack("m0")

    def urlsafe_base64(count = nil, padding = false)
      text = base64(count).tr("+/", "-_")
      padding ? text : text.delete("=")
    end

    def uuid = Primitive.random_uuid(random_bytes(16), 4)
    alias uuid_v4 uuid

    # A UUID that starts with the time in milliseconds, and up to twelve more bits of it.
    def uuid_v7(extra_timestamp_bits: 0)
      extra = Integer(extra_timestamp_bits)
      raise ArgumentError, "extra_timestamp_bits must be in 0..12" unless extra.between?(0, 12)

      millis, nanos = Process.clock_gettime(Process::CLOCK_REALTIME, :nanosecond).divmod(1_000_000)
      filler, rest = random_bytes(10).unpack("na8")
      finer = ((nanos << extra) / 1_000_000 << (12 - extra)) | (filler & (0xfff >> extra))
      Primitive.random_uuid([(millis << 16) | finer, rest].pack("Q>a8"), 7)
    end

    def alphanumeric(length = nil, chars: ALPHANUMERIC) = choose(chars, length.nil? ? 16 : length)

    private

    def gen_random(count) = bytes(count)

    # Each draw is as large as 32 bits allow, and its digits choose several characters.
    def choose(source, length)
      raise ArgumentError, "length must be a number" unless Numeric === length

      base = source.size
      raise ArgumentError, "character source must not be empty" if base == 0 && length > 0

      places = 1
      places += 1 while base > 1 && base**(places + 1) <= 1 << 32
      text = String.new(encoding: Encoding::US_ASCII)
      while length > 0
        draw = base > 1 ? random_number(base**places) : 0
        [places, length].min.times do
          draw, digit = draw.divmod(base)
          text << source[digit].to_s
        end
        length -= places
      end
      text
    end
  end
end
