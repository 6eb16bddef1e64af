# frozen_string_literal: true

# RubyGems loads this as it starts. It has RubyGems use the installed Ruby's gems.

used = []
home = Primitive.leave_gems_to_rubygems(used)

# The one that loaded RubyGems, which is about to define its own.
Kernel.remove_method(:gem) if Kernel.private_method_defined?(:gem)

Gem.singleton_class.prepend(Module.new do
  define_method(:default_dir) { home || super() }

  # It names the folders that the user's gems, and Bundler's, are in.
  def ruby_engine = "ruby"

  # That of the installed Ruby. Otherwise a gem with an extension looks unbuilt, and many can do without theirs.
  def extension_api_version
    @extension_api_version ||= File.basename(Dir.glob("extensions/*/*", base: default_dir).first || super)
  end

  # Gems come after the folders of `-I`.
  def load_path_insert_index = $LOAD_PATH.size
end)

# The gems of these names are C extensions, which must not hide the bundled libraries that stand for them.
bundled = %w[date digest etc fcntl io-console io-nonblock io-wait pathname stringio strscan zlib]
Gem::BasicSpecification.prepend(Module.new do
  define_method(:full_require_paths) { bundled.include?(name) ? [] : super() }
end)

used.each do |path|
  Gem::Specification.load(path)&.activate
rescue Gem::LoadError
  # The gem is in use already. If it lacks another, requiring that one says so.
end

# CRuby loads it with RubyGems, and the standard library counts on that.
Gem.autoload(:BUNDLED_GEMS, "bundled_gems")
