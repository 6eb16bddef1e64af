# frozen_string_literal: true

# RubyGems loads this file for our engine. The gems are those of the Ruby that RubyGems itself came from.
module Gem
  class << self
    remove_method :default_dir, :user_dir

    def default_dir = File.expand_path("../gems/#{File.basename(RUBYGEMS_DIR)}", RUBYGEMS_DIR)

    def user_dir
      base = [File.join(user_home, ".gem")].find { |folder| File.exist?(folder) } || File.join(data_home, "gem")
      File.join(base, "ruby", File.basename(RUBYGEMS_DIR))
    end
  end

  # A gem's C extension never loads here, so there is none to build. Its Ruby may still work.
  Unbuilt = Module.new { def missing_extensions? = false }
  [Specification, StubSpecification].each { |kind| kind.prepend(Unbuilt) }
  private_constant :Unbuilt
end

Kernel.remove_method(:gem)
