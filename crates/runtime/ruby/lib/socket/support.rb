# frozen_string_literal: true

class Socket
  # What the socket classes share. It has the numbers that names such as `:INET` and `"SOCK_STREAM"` stand for.
  module Support
    module_function

    def number(name, what, *prefixes)
      return name || 0 unless Symbol === name || name.respond_to?(:to_str)

      text = Symbol === name ? name.name : name.to_str
      choices = [*(text if text.start_with?(*prefixes)), *prefixes.map { |prefix| prefix + text }]
      known = (choices & Constants.constants.map(&:name)).first or raise SocketError, "unknown #{what}: #{text}"
      Constants.const_get(known)
    end

    def family(name) = number(name, "socket domain", "AF_", "PF_")
    def type(name) = number(name, "socket type", "SOCK_")
    def level(name) = number(name, "protocol level", "SOL_", "IPPROTO_")

    def name_of(number, prefix)
      Constants.constants.find { it.start_with?(prefix) && Constants.const_get(it) == number }&.to_s
    end

    def bytes(address) = Addrinfo === address ? address.to_sockaddr : address

    def option(level, name)
      prefix = { SOL_SOCKET => "SO_", IPPROTO_TCP => "TCP_", IPPROTO_IPV6 => "IPV6_" }.fetch(level, "IP_")
      number(name, "socket level option name", prefix)
    end

    def unsupported(owner, *names)
      names.each { |name| owner.define_method(name) { |*| Primitive.refuse("The socket library's #{name}") } }
    end

    # Repeats the block until it has an answer.
    def waiting(socket, wait = :wait_readable)
      until (answer = yield)
        socket.public_send(wait, socket.timeout) or raise IO::TimeoutError, "Blocking operation timed out!"
      end
      answer
    end

    def blocked(function, exception)
      exception ? raise(IO::EAGAINWaitReadable, "#{function} would block") : :wait_readable
    end

    def check(errno, function, address)
      return 0 if errno == 0

      raise SystemCallError.new("#{function} for #{Addrinfo.new(bytes(address)).inspect_sockaddr}", errno)
    end

    def bind(socket, address) = check(Primitive.socket_join(socket, bytes(address), false), "bind(2)", address)

    def connect(socket, address, timeout = socket.timeout)
      errno = Primitive.socket_join(socket, bytes(address), true)
      if errno == Errno::EINPROGRESS::Errno
        socket.wait_writable(timeout) or raise IO::TimeoutError, "Connect timed out!"
        errno = socket.getsockopt(SOL_SOCKET, SO_ERROR).int
      end
      check(errno, "connect(2)", address)
    end

    # Gives the block each address until one works. The socket is opened for each, unless it is open already.
    def first_working(addresses, unopened = nil)
      addresses.each do |address|
        Primitive.socket_attach(unopened, Primitive.socket_open(address.pfamily, address.socktype, 0)) if unopened
        return yield address
      rescue SystemCallError, IO::TimeoutError
        unopened&.close
        raise if address.equal?(addresses.last)
      end
    end

    # The bytes and their sender, or nil at the end of a stream.
    def received(socket, (data, sender), buffer)
      data = buffer.replace(data.force_encoding(buffer.encoding)) if buffer
      [data, sender] unless data.empty? && socket.getsockopt(SOL_SOCKET, SO_TYPE).int == SOCK_STREAM
    end

    def receive(socket, most, flags, buffer)
      received(socket, waiting(socket) { Primitive.socket_receive(socket, most, flags || 0) }, buffer)
    end

    def receive_now(socket, most, flags, buffer, exception)
      answer = Primitive.socket_receive(socket, most, flags || 0) or return blocked("recvfrom(2)", exception)
      answer = received(socket, answer, buffer)
      answer && yield(*answer)
    end

    def accept(socket) = waiting(socket) { Primitive.socket_accept(socket) }

    def accept_now(socket, exception)
      answer = Primitive.socket_accept(socket)
      answer ? yield(*answer) : blocked("accept(2)", exception)
    end

    # Such as `["AF_INET", 80, "localhost", "127.0.0.1"]`.
    def ip_fields(address, lookup, by_default)
      lookup = { nil => by_default, true => true, hostname: true, false => false, numeric: false }.fetch(lookup) do
        raise ArgumentError, "invalid reverse_lookup flag: #{lookup.inspect}"
      end
      port, host = Socket.unpack_sockaddr_in(address)
      [name_of(Primitive.socket_family(address), "AF_"), port, lookup ? Socket.getnameinfo(address).first : host.dup,
       host]
    end
  end
end
