# frozen_string_literal: true

# The socket classes. The installed Ruby's socket.rb adds to them, and calls the methods that start with `__`.
# Each opens its own kind of descriptor, so none calls its superclass's `initialize`.
# rubocop:disable Lint/MissingSuper

class BasicSocket
  Support = Socket::Support
  private_constant :Support

  class << self
    def do_not_reverse_lookup = !BasicSocket.instance_variable_get(:@looks_up)
    def for_fd(descriptor) = Primitive.socket_attach(allocate, descriptor)

    def do_not_reverse_lookup=(off)
      BasicSocket.instance_variable_set(:@looks_up, !off)
    end
  end

  def do_not_reverse_lookup = @looks_up.nil? ? BasicSocket.do_not_reverse_lookup : !@looks_up

  def do_not_reverse_lookup=(off)
    @looks_up = !off
  end

  def getsockname = Primitive.socket_address(self, false)
  def getpeername = Primitive.socket_address(self, true)
  def local_address = addrinfo(getsockname)
  def remote_address = addrinfo(getpeername)
  def recv(most, flags = nil, buffer = nil) = Support.receive(self, most, flags, buffer)&.first

  def send(data, flags = 0, to = nil)
    Support.waiting(self, :wait_writable) { Primitive.socket_send(self, data, flags, Support.bytes(to) || "") }
  end

  def getsockopt(level, name)
    level = Support.level(level)
    name = Support.option(level, name)
    Socket::Option.new(Primitive.socket_family(getsockname), level, name, Primitive.socket_option(self, level, name))
  end

  def setsockopt(level, name = (whole = true; nil), value = nil)
    raise TypeError, "wrong number of arguments (given 1, expected 3)" if whole && !(Socket::Option === level)
    return setsockopt(level.level, level.optname, level.data) if whole

    value = { true => 1, false => 0 }.fetch(value, value)
    level = Support.level(level)
    Primitive.socket_set_option(self, level, Support.option(level, name), Integer === value ? [value].pack("i") : value)
  end

  def shutdown(how = Socket::SHUT_RDWR)
    how = Support.number(how, "how argument", "SHUT_")
    if Integer === how && !how.between?(0, 2)
      raise ArgumentError, "'how' should be either :SHUT_RD, :SHUT_WR, :SHUT_RDWR"
    end

    Primitive.socket_shutdown(self, how)
  end

  Support.unsupported(self, :getpeereid, :__sendmsg, :__sendmsg_nonblock, :__recvmsg, :__recvmsg_nonblock)

  private

  def addrinfo(address)
    Addrinfo.new(address, Primitive.socket_family(getsockname), getsockopt(Socket::SOL_SOCKET, Socket::SO_TYPE).int)
  end

  def open_socket(family, type, protocol = nil)
    Primitive.socket_attach(self, Primitive.socket_open(Support.family(family), Support.type(type), protocol || 0))
  end

  def __recv_nonblock(*args) = Support.receive_now(self, *args) { |data, _| data }
  def __recvfrom_nonblock(*args) = Support.receive_now(self, *args) { |data, from| [data, sender(from)] }
  def __write_nonblock(data, exception) = IO.instance_method(:write_nonblock).bind_call(self, data, exception:)

  def __read_nonblock(most, buffer, exception)
    IO.instance_method(:read_nonblock).bind_call(self, most, buffer, exception:)
  end

  def recvfrom(most, flags = nil, buffer = nil)
    Support.receive(self, most, flags, buffer)&.then { |data, from| [data, sender(from)] }
  end
end

class Socket
  class << self
    attr_writer :tcp_fast_fallback

    def tcp_fast_fallback = @tcp_fast_fallback || false
    def sockaddr_in(port, host) = Addrinfo.getaddrinfo(host, port || 0, (:INET if host.nil?)).first.to_sockaddr
    def sockaddr_un(path) = Primitive.socket_unix_address(path)
    def getservbyname(name, protocol = "tcp") = Addrinfo.public_send(protocol == "udp" ? :udp : :tcp, nil, name).ip_port

    def pair(family = :UNIX, type = :STREAM, protocol = nil)
      ends = Primitive.socket_pair(Support.family(family), Support.type(type), protocol || 0).map { for_fd(it) }
      return ends unless block_given?

      begin
        yield ends
      ensure
        ends.each(&:close)
      end
    end

    def unpack_sockaddr_in(address)
      address = Support.bytes(address)
      raise ArgumentError, "not an AF_INET/AF_INET6 sockaddr" unless Addrinfo.new(address).ip?

      host, port = Primitive.socket_describe(address, NI_NUMERICHOST | NI_NUMERICSERV)
      [port.to_i, host]
    end

    def unpack_sockaddr_un(address)
      address = Support.bytes(address)
      raise ArgumentError, "not an AF_UNIX sockaddr" unless Addrinfo.new(address).unix?

      address.unpack1("@2A*")
    end

    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, lookup = nil)
      Addrinfo.getaddrinfo(host, service, family, type, protocol, flags).map do |found|
        [*Support.ip_fields(found.to_sockaddr, lookup, !do_not_reverse_lookup), found.pfamily, found.socktype,
         found.protocol]
      end
    end

    def getnameinfo(address, flags = nil)
      address = Addrinfo.getaddrinfo(address[3] || address[2], address[1], address[0]).first if Array === address
      Primitive.socket_describe(Support.bytes(address), flags || 0)
    end

    alias socketpair pair
    alias pack_sockaddr_in sockaddr_in
    alias pack_sockaddr_un sockaddr_un

    def ip_address_list = Primitive.socket_own_addresses(self).map { Addrinfo.new(it) }

    Support.unsupported(self, :getifaddrs, :gethostbyname, :gethostbyaddr, :getservbyport)
  end

  def initialize(family, type, protocol = nil) = open_socket(family, type, protocol)
  def bind(address) = Support.bind(self, address)
  def connect(address) = Support.connect(self, address)
  def listen(backlog) = Primitive.socket_listen(self, backlog)
  def sysaccept = Support.accept(self).then { |descriptor, peer| [descriptor, addrinfo(peer)] }
  def accept = sysaccept.then { |descriptor, peer| [Socket.for_fd(descriptor), peer] }
  public :recvfrom

  private

  def sender(address) = addrinfo(address)

  def __accept_nonblock(exception)
    Support.accept_now(self, exception) { |descriptor, peer| [Socket.for_fd(descriptor), addrinfo(peer)] }
  end

  def __connect_nonblock(address, exception)
    Support.check(Primitive.socket_join(self, Support.bytes(address), true), "connect(2)", address)
  rescue Errno::EINPROGRESS
    exception ? raise(IO::EINPROGRESSWaitWritable, "connect(2) would block") : :wait_writable
  rescue Errno::EISCONN
    exception ? raise : 0
  end
end

class IPSocket < BasicSocket
  def self.getaddress(host) = Addrinfo.ip(host).ip_address

  def addr(lookup = nil) = Support.ip_fields(getsockname, lookup, !do_not_reverse_lookup)
  def peeraddr(lookup = nil) = Support.ip_fields(getpeername, lookup, !do_not_reverse_lookup)
  public :recvfrom

  private

  def sender(address) = (Support.ip_fields(address, nil, !do_not_reverse_lookup) unless address.empty?)
end

class TCPSocket < IPSocket
  def initialize(host, port, local_host = nil, local_port = nil, connect_timeout: nil, open_timeout: nil, **)
    Support.first_working(Addrinfo.getaddrinfo((host unless host == ""), port, nil, :STREAM), self) do |address|
      if local_host || local_port
        Support.bind(self, Addrinfo.getaddrinfo(local_host, local_port, address.pfamily, :STREAM).first)
      end
      Support.connect(self, address, connect_timeout || open_timeout)
    end
  end
end

class TCPServer < TCPSocket
  def initialize(host = nil, port)
    port = 0 if port.nil? || port == ""
    Support.first_working(Addrinfo.getaddrinfo(host, port, nil, :STREAM, nil, Socket::AI_PASSIVE), self) do |address|
      setsockopt(Socket::SOL_SOCKET, Socket::SO_REUSEADDR, true)
      Support.bind(self, address)
      listen(Socket::SOMAXCONN)
    end
  end
end

class UDPSocket < IPSocket
  def initialize(family = :INET) = open_socket(family, :DGRAM)
  def bind(host, port) = Support.first_working(resolve(host, port)) { Support.bind(self, it) }
  def connect(host, port) = Support.first_working(resolve(host, port)) { Support.connect(self, it) }
  def send(data, flags = 0, *to) = super(data, flags, to.size == 2 ? resolve(*to).first : to.first)

  private

  def resolve(host, port) = Addrinfo.getaddrinfo(host, port, local_address.afamily, :DGRAM)
end

class UNIXSocket < BasicSocket
  class << self
    def pair(type = :STREAM, protocol = 0)
      Primitive.socket_pair(Socket::AF_UNIX, Support.type(type), protocol).map { for_fd(it) }
    end
    alias socketpair pair
  end

  def initialize(path)
    Support.first_working([Addrinfo.unix(File.path(path))], self) { Support.connect(self, it) }
  end

  def path = addr.last
  def addr = sender(getsockname)
  def peeraddr = sender(getpeername)
  public :recvfrom
  Support.unsupported(self, :send_io, :recv_io)

  private

  def sender(address) = ["AF_UNIX", address.empty? ? "" : Socket.unpack_sockaddr_un(address)]
end

class UNIXServer < UNIXSocket
  def initialize(path)
    Support.first_working([Addrinfo.unix(File.path(path))], self) do |address|
      Support.bind(self, address)
      listen(Socket::SOMAXCONN)
    end
  end
end
# rubocop:enable Lint/MissingSuper

[TCPServer, UNIXServer].each do |server|
  support = Socket::Support
  server.define_method(:listen) { |backlog| Primitive.socket_listen(self, backlog) }
  server.define_method(:sysaccept) { support.accept(self).first }
  server.define_method(:accept) { server.superclass.for_fd(sysaccept) }
  server.define_method(:__accept_nonblock) do |exception|
    support.accept_now(self, exception) { |descriptor, _| server.superclass.for_fd(descriptor) }
  end
end
