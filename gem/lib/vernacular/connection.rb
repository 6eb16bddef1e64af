# frozen_string_literal: true

module Vernacular
  # A pair of pipes to a `vernacular serve` process. Each message is four lengths and then four fields.
  class Connection
    # The server has gone away, as it does when it is idle.
    class Closed < IOError; end

    HEADER = "N4"
    HEADER_SIZE = 16
    PACKAGED = File.expand_path("../../libexec/vernacular", __dir__)
    private_constant :HEADER, :HEADER_SIZE, :PACKAGED

    def initialize(environment, folder)
      @owner = Process.pid
      requests, @requests = IO.pipe(binmode: true)
      @answers, answers = IO.pipe(binmode: true)
      start(environment, chdir: folder, in: requests, out: answers, err: File::NULL)
    ensure
      [requests, answers].compact.each(&:close)
    end

    # Whether it was made before a fork, and so belongs to another process.
    def inherited? = @owner != Process.pid

    # Sends a request, and returns the answer's fields. An answer of `error` raises.
    def call(*fields)
      fields.fill("", fields.size...4)
      @requests.write(fields.map(&:bytesize).pack(HEADER), *fields)
      answer = read(HEADER_SIZE).unpack(HEADER).map { |length| read(length) }
      raise SyntaxError, answer[1].force_encoding(Encoding::UTF_8) if answer[0] == "error"

      answer
    rescue Errno::EPIPE, Errno::EBADF, IOError
      raise Closed, "the vernacular executable stopped answering"
    end

    def close
      [@requests, @answers].each do |pipe|
        pipe.close
      rescue SystemCallError
        # The program has closed the descriptor itself.
      end
    end

    private

    def read(length)
      bytes = @answers.read(length)
      bytes&.bytesize == length ? bytes : raise(EOFError)
    end

    # `$?` belongs to the thread that waits, so another one does it.
    def start(environment, options)
      program = environment["VERNACULAR_EXECUTABLE"] || (File.file?(PACKAGED) ? PACKAGED : "vernacular")
      failure = Thread.new do
        starter = Process.spawn(environment, [program, program], "serve", "--detach", close_others: true, **options)
        Process.wait(starter) && nil
      rescue Errno::ECHILD
        # The program's own handler for SIGCHLD was quicker.
      rescue SystemCallError => e
        e
      end.value
      return unless failure

      raise LoadError, "cannot run #{program} (#{failure.message}): put it on PATH, or set VERNACULAR_EXECUTABLE"
    end
  end
end
