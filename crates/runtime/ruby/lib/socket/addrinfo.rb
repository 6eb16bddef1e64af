# frozen_string_literal: true

# A socket's address, with the family, type and protocol that it is for.
class Addrinfo
  Support = Socket::Support
  private_constant :Support

  class << self
    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, **)
      node = { "" => "0.0.0.0", "<any>" => "0.0.0.0", "<broadcast>" => "255.255.255.255" }.fetch(host, host)
      node = [node].pack("N").bytes.join(".") if Integer === node
      node = "::" if host == "" && Support.family(family) == Socket::AF_INET6
      wanted = [Support.family(family), Support.type(type), protocol || 0, flags || 0]
      Primitive.socket_resolve(node, Integer === service ? service.to_s : service, wanted).map do |row|
        allocate.__send__(:fill, *row).__send__(:asked_as, host, service)
      end
    end

    def ip(host) = getaddrinfo(host, nil).first.tap { it.__send__(:fill, it.to_sockaddr, it.pfamily, 0, 0) }
    def tcp(host, port) = getaddrinfo(host, port, nil, :STREAM, Socket::IPPROTO_TCP).first
    def udp(host, port) = getaddrinfo(host, port, nil, :DGRAM, Socket::IPPROTO_UDP).first
    def unix(path, type = nil) = new(Socket.sockaddr_un(path), :UNIX, type || :STREAM)
  end

  attr_reader :pfamily, :socktype, :protocol, :canonname

  def initialize(address, family = nil, type = nil, protocol = nil)
    if Array === address
      named = Support.family(address.first)
      family = named if Support.family(family) == 0 && named != Socket::AF_UNIX
      address = if named == Socket::AF_UNIX
                  Socket.sockaddr_un(address[1])
                else
                  found = Addrinfo.getaddrinfo(address[3], address[1], family, type, protocol,
                                               Socket::AI_NUMERICHOST).first
                  asked_as(address[2], nil) unless address[2] == address[3]
                  found.to_sockaddr
                end
    end
    fill(address.to_str.b, Support.family(family), Support.type(type), protocol || 0)
  end

  def to_sockaddr = @address.dup
  alias to_s to_sockaddr
  def afamily = Primitive.socket_family(@address) || Socket::AF_UNSPEC
  def ip? = ipv4? || ipv6?
  def ipv4? = afamily == Socket::AF_INET
  def ipv6? = afamily == Socket::AF_INET6
  def unix? = afamily == Socket::AF_UNIX
  def ip_unpack = ip? ? Socket.unpack_sockaddr_in(@address).reverse : raise(SocketError, "need IPv4 or IPv6 address")
  def ip_address = ip_unpack.first
  def ip_port = ip_unpack.last
  def unix_path = unix? ? Socket.unpack_sockaddr_un(@address) : raise(SocketError, "need AF_UNIX address")

  def getnameinfo(flags = nil)
    Socket.getnameinfo(@address, (flags || 0) | (socktype == Socket::SOCK_DGRAM ? Socket::NI_DGRAM : 0))
  end

  # Each kind of address, by a pattern for its hexadecimal digits.
  {
    ipv4_private: /^(0a|ac1|c0a8)/, ipv4_loopback: /^7f/, ipv4_multicast: /^e/, ipv6_unspecified: /^0{32}/,
    ipv6_loopback: /^0{31}1/, ipv6_multicast: /^ff/, ipv6_linklocal: /^fe[89ab]/, ipv6_sitelocal: /^fe[c-f]/,
    ipv6_unique_local: /^f[cd]/, ipv6_v4mapped: /^0{20}ffff/, ipv6_v4compat: /^0{24}(?!0{7}[01])/,
    ipv6_mc_nodelocal: /^ff.1/, ipv6_mc_linklocal: /^ff.2/, ipv6_mc_sitelocal: /^ff.5/, ipv6_mc_orglocal: /^ff.8/,
    ipv6_mc_global: /^ff.e/
  }.each do |name, pattern|
    define_method(:"#{name}?") do
      __send__(:"#{name[0, 4]}?") && pattern.match?(@address.unpack1(ipv4? ? "@4H8" : "@8H32"))
    end
  end

  def ipv6_to_ipv4 = (Addrinfo.ip(@address.unpack1("@20N")) if ipv6_v4mapped? || ipv6_v4compat?)

  def inspect_sockaddr
    return unix_path.start_with?("/") ? unix_path : "UNIX #{unix_path}" if unix?
    return @address.empty? ? "empty-sockaddr" : "unknown address family #{afamily}" unless ip?

    host, port = ip_unpack
    port == 0 ? host : "#{ipv6? ? "[#{host}]" : host}:#{port}"
  end

  def inspect
    usual = { Socket::SOCK_STREAM => "TCP", Socket::SOCK_DGRAM => "UDP" }[socktype] if ip?
    kind = usual || Support.name_of(socktype, "SOCK_")
    "#<#{self.class}: #{[inspect_sockaddr, kind, canonname, ("(#{@asked})" if @asked)].compact.join(" ")}>"
  end

  def marshal_dump = [@address, pfamily, socktype, protocol, canonname]
  def marshal_load(fields) = fill(*fields)

  private

  def fill(address, family, type, protocol, name = nil)
    @address = address
    @pfamily = family
    @socktype = type
    @protocol = protocol
    @canonname = name.freeze
    self
  end

  def asked_as(host, service)
    host = nil unless String === host && !(@address && host == ip_address)
    service = nil unless String === service && !service.match?(/\A\d+\z/)
    @asked = [host, *service].join(":") if host || service
    self
  end
end
