# frozen_string_literal: true

class Socket
  # A socket's setting, as the bytes that the system takes.
  class Option
    attr_reader :family, :level, :optname, :data
    alias to_s data

    def self.int(family, level, name, number) = new(family, level, name, [number].pack("i"))
    def self.bool(family, level, name, on) = int(family, level, name, on ? 1 : 0)

    def self.linger(on, seconds)
      new(:UNSPEC, :SOCKET, :LINGER, [Integer === on ? on : (on ? 1 : 0), seconds].pack("ii"))
    end

    def initialize(family, level, name, data)
      @family = Support.family(family)
      @level = Support.level(level)
      @optname = Support.option(@level, name)
      @data = data.to_str
    end

    def unpack(template) = @data.unpack(template)
    def int = sized(4, "int").unpack1("i")
    def bool = (@data.bytesize == 1 ? @data.ord : int) != 0

    def linger
      raise TypeError, "linger socket option expected" unless [@level, @optname] == [SOL_SOCKET, SO_LINGER]

      on, seconds = sized(8, "struct linger").unpack("ii")
      [{ 0 => false, 1 => true }.fetch(on, on), seconds]
    end

    private

    def sized(size, type)
      return @data if @data.bytesize == size

      raise TypeError, "size differ.  expected as sizeof(#{type})=#{size} but #{@data.bytesize}"
    end
  end

  class AncillaryData
    Support.unsupported(singleton_class, :new, :int, :unix_rights, :ip_pktinfo, :ipv6_pktinfo)
  end
end
