# frozen_string_literal: true

# The name of a file or directory, which may not exist.
class Pathname
  VERSION = "0.4.0"
  SEPARATOR_PAT = %r{/}

  class << self
    def getwd = new(Dir.getwd)
    alias pwd getwd

    def glob(*patterns, **options, &block)
      paths = Dir.glob(*patterns, **options).map { new(it) }
      block ? paths.each(&block) && nil : paths
    end

    def mktmpdir
      require "tmpdir"
      block_given? ? Dir.mktmpdir { yield new(it) } : new(Dir.mktmpdir)
    end
  end

  def initialize(path)
    path = path.to_path if !path.is_a?(String) && path.respond_to?(:to_path)
    text = String.try_convert(path) or raise TypeError, "Pathname.new requires a String, #to_path or #to_str"
    raise ArgumentError, "pathname contains null byte" if text.b.include?("\0")

    @path = text.dup
  end

  def freeze
    @path.freeze
    super
  end

  def ==(other) = other.is_a?(Pathname) && other.path == @path
  alias === ==
  alias eql? ==

  def to_s = @path.dup
  alias to_path to_s

  def <=>(other) = (@path.b.tr("/", "\0") <=> other.path.b.tr("/", "\0") if other.is_a?(Pathname))
  def hash = @path.hash
  def inspect = "#<Pathname:#{@path}>"

  def sub(*arguments, &block)
    return self.class.new(@path.sub(*arguments)) unless block

    # The block reads the match in its own scope.
    self.class.new(@path.sub(*arguments) do |matched|
      block.binding.eval("proc { |match| $~ = match }").call(Regexp.last_match) if block.source_location
      block.call(matched)
    end)
  end

  def sub_ext(extension) = self.class.new(@path.delete_suffix(extname) + extension)
  def absolute? = @path.start_with?("/")
  def relative? = !absolute?
  def root? = absolute? && names.empty?
  def parent = self + ".."

  def each_filename(&)
    return enum_for(:each_filename) unless block_given?

    names.each(&) && nil
  end

  def descend(&)
    return enum_for(:descend) unless block_given?

    ascend.to_a.reverse_each(&) && nil
  end

  def ascend
    return enum_for(:ascend) unless block_given?

    path = @path
    while true
      yield self.class.new(path)
      break if path.count("^/").zero? || (path = trimmed(without_last_name(path)).sub(%r{\A/+\z}, "/")).empty?
    end
  end

  def cleanpath(consider_symlink = false)
    kept = (names - ["."]).each_with_object([]) do |name, list|
      next if name == ".." && absolute? && list.empty?

      name == ".." && !consider_symlink && !list.empty? && list.last != ".." ? list.pop : list << name
    end
    return self.class.new(absolute? ? "/" : ".") if kept.empty?

    # Either ending says that the last name is a directory, which matters if it is a link.
    kept << (names.last == "." ? "." : "") if consider_symlink && kept.last != ".." && @path.end_with?("/", "/.")
    self.class.new("#{"/" if absolute?}#{kept.join("/")}")
  end

  def +(other)
    other = Pathname.new(other) unless other.is_a?(Pathname)
    return Pathname.new(other.path) if other.absolute?

    head = @path
    tail = other.path
    loop do
      tail = tail.sub(%r{\A(?:\.(?:/+|\z))+}, "")
      last = File.basename(head)
      break if last == ".." || head.count("^/").zero?
      break unless last == "." || tail.match?(%r{\A\.\.(?:/|\z)})

      tail = tail.sub(%r{\A\.\./*}, "") unless last == "."
      head = without_last_name(head)
    end
    tail = tail.sub(%r{\A(?:\.\.?(?:/+|\z))+}, "") if head.match?(%r{\A/+\z})
    return Pathname.new(head.empty? ? "." : trimmed(head)) if tail.empty?

    Pathname.new(head.empty? ? tail : File.join(trimmed(head), tail))
  end
  alias / +

  def join(*others) = others.empty? ? self : self + others.map { Pathname.new(it) }.reverse.inject { |b, a| a + b }

  def relative_path_from(base)
    target = cleanpath
    base = (base.is_a?(Pathname) ? base : Pathname.new(base)).cleanpath
    if target.absolute? != base.absolute?
      raise ArgumentError, "different prefix: #{target.path[%r{\A/?}].inspect} and #{base.path.inspect}"
    end

    down, up = [target, base].map { it.each_filename.to_a - ["."] }
    [down, up].each(&:shift) while !down.empty? && down.first == up.first
    raise ArgumentError, "base_directory has ..: #{base.path.inspect}" if up.include?("..")

    steps = ([".."] * up.size) + down
    Pathname.new(steps.empty? ? "." : steps.join("/"))
  end

  def children(with_directory = true)
    Dir.children(@path).map { self.class.new(with_directory && @path != "." ? File.join(@path, it) : it) }
  end

  def each_child(with_directory = true, &) = children(with_directory).each(&)
  def entries = Dir.entries(@path).map { self.class.new(it) }
  def each_entry(&) = block_given? ? entries.each(&) && nil : enum_for(:each_entry)
  def each_line(...) = File.foreach(@path, ...)
  def mkdir(...) = Dir.mkdir(@path, ...)
  def rmdir = Dir.rmdir(@path)
  def opendir(&) = Dir.open(@path, &)
  def empty? = directory? ? Dir.empty?(@path) : File.empty?(@path)
  def make_link(old) = File.link(old, @path)
  def make_symlink(old) = File.symlink(old, @path)
  def split = File.split(@path).map { self.class.new(it) }

  def fnmatch(pattern, ...) = File.fnmatch(pattern, @path, ...)
  alias fnmatch? fnmatch

  def unlink = directory? && !symlink? ? Dir.unlink(@path) && 0 : File.unlink(@path)
  alias delete unlink

  %i[
    atime binread binwrite birthtime blockdev? chardev? ctime directory? executable? executable_real? exist? extname
    file? ftype grpowned? lstat mtime open owned? pipe? read readable? readable_real? readlines rename setgid? setuid?
    size size? socket? stat sticky? symlink? sysopen truncate world_readable? world_writable? writable? writable_real?
    write zero?
  ].each do |name|
    define_method(name) { |*arguments, **options, &block| File.public_send(name, @path, *arguments, **options, &block) }
  end

  %i[basename dirname expand_path readlink realdirpath realpath].each do |name|
    define_method(name) { |*arguments| self.class.new(File.public_send(name, @path, *arguments)) }
  end

  %i[chmod chown lchmod lchown lutime utime].each do |name|
    define_method(name) { |*arguments| File.public_send(name, *arguments, @path) }
  end

  def glob(pattern, flags = 0, &block)
    paths = Dir.glob(pattern, flags, base: @path).map { self + it }
    block ? paths.each(&block) && nil : paths
  end

  def mountpoint?
    own = lstat
    outer = parent.lstat
    own.dev != outer.dev || own.ino == outer.ino
  rescue Errno::ENOENT
    false
  end

  def mkpath(mode: nil)
    descend do |folder|
      next if folder.directory?

      mode ? folder.mkdir(mode) && folder.chmod(mode) : folder.mkdir
    rescue Errno::EEXIST
      raise unless folder.directory?
    end
    self
  end

  def rmtree(**options)
    require "fileutils"
    tap { FileUtils.rm_rf(@path, **options) }
  end

  def find(ignore_error: true)
    return enum_for(:find, ignore_error:) unless block_given?

    require "find"
    Find.find(@path, ignore_error:) { yield self.class.new(@path == "." ? it.delete_prefix("./") : it) }
  end

  protected

  attr_reader :path

  private

  def names = @path.b.split("/").reject(&:empty?).each { it.force_encoding(@path.encoding) }
  def trimmed(path) = path.sub(%r{(?<=[^/])/+\z}, "")
  def without_last_name(path) = path[0, path.rindex(File.basename(path))]
end
