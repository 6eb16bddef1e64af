# frozen_string_literal: true

Primitive.install_library("socket")

class SocketError < StandardError; end

class Socket
  class ResolutionError < SocketError
    attr_reader :error_code
  end
end

require "socket/support"
require "socket/option"
require "socket/addrinfo"
require "socket/sockets"
