# frozen_string_literal: true

require "vernacular/connection"
require "vernacular/version"

module Vernacular
  # The executable, as the hook sees it. Projects are found once, from where the program stood when this was made.
  class Rewriter
    # `scripts` are the files whose projects count.
    def initialize(scripts)
      @scripts = scripts.select { |path| File.file?(path) }.map { |path| File.realpath(path).b }.join("\0")
      @environment = ENV.to_h
      @folder = Dir.pwd
      @idle = []
    end

    # Whether a real path lies in a project's folder. Most that don't are gems, and cost no request.
    def near?(path)
      session { nil } unless @roots
      path.b.start_with?(*@roots)
    end

    # One request.
    def call(*fields) = session { |connection| connection.call(*fields) }

    # Lends a connection to the block, which may run twice. Threads, fibers and signal handlers that come at the same
    # time each get their own, so there is no lock to deadlock on.
    def session(&block)
      connection = @idle.pop
      if connection&.inherited?
        connection.close
        return session(&block)
      end
      begin
        lend(connection || connect, &block)
      rescue Connection::Closed
        lend(connect, &block)
      end
    end

    private

    # A connection that an exception leaves may be in the middle of a message.
    def lend(connection)
      result = yield connection
      @idle.push(connection)
      connection = nil
      result
    ensure
      connection&.close
    end

    def connect
      connection = Connection.new(@environment, @folder)
      @roots = connection.call("start", VERSION, @scripts)[1].split("\0").map { |root| File.join(root, "") }
      connection
    end
  end
end
