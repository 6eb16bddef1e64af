# frozen_string_literal: true

Primitive.install_library("stringio")

# A string that is read and written as a file is.
class StringIO
  VERSION = "3.2.0"

  def self.new(...)
    warn "#{self}::new() does not take block; use #{self}::open() instead", uplevel: 1 if block_given?
    super
  end

  def self.open(*args, **options)
    stream = new(*args, **options)
    return stream unless block_given?

    begin
      yield stream
    ensure
      Primitive.stringio_release(stream)
    end
  end

  def closed? = closed_read? && closed_write?
  def binmode = set_encoding(Encoding::BINARY)
  def syswrite(text) = write(text)
  def write_nonblock(text, **) = write(text)

  def read_nonblock(length, buffer = nil, exception: true)
    exception ? sysread(length, buffer) : read(length, buffer)
  end

  # There is no file behind it.
  def fcntl(*) = raise(NotImplementedError, "fcntl() function is unimplemented on this machine")
  def fileno = nil
  def pid = nil
  def internal_encoding = nil
  def flush = self
  def fsync = 0
  def sync = true
  def sync=(_sync); end
  def tty? = false
  alias isatty tty?
end
