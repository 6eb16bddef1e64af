# frozen_string_literal: true

require "socket"

server = TCPServer.new("127.0.0.1", 0)
echo = Thread.new { server.accept.then { |peer| peer.tap { it.puts(it.gets.upcase) }.close } }
client = TCPSocket.new("127.0.0.1", server.addr[1])
client.puts "hello"
p client.gets, client.read, client.remote_address.ip_address
# prints: "HELLO\n"
# prints: ""
# prints: "127.0.0.1"
echo.join
p server.accept_nonblock(exception: false) # prints: :wait_readable
p client.getsockopt(:SOCKET, :TYPE).int == Socket::SOCK_STREAM # prints: true
left, right = UNIXSocket.pair
left.send("ab", 0)
left.close_write
p right.recv(9), right.recv(9)
# prints: "ab"
# prints: nil
p Addrinfo.tcp("127.0.0.1", 80), Socket.unpack_sockaddr_in(Socket.sockaddr_in(80, "127.0.0.1"))
# prints: #<Addrinfo: 127.0.0.1:80 TCP>
# prints: [80, "127.0.0.1"]
p Socket.gethostname.empty? # prints: false
Socket.new(:NOWHERE, :STREAM) # raises: SocketError: unknown socket domain: NOWHERE

p Socket::Option.int(:INET, :TCP, :KEEPINTVL, 5).optname == Socket::TCP_KEEPINTVL, Socket::IFF_UP
# prints: true
# prints: 1
p Socket.ip_address_list.any?(&:ipv4_loopback?) # prints: true
