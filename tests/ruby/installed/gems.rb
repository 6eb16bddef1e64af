# Gems of a home that the test writes, as a fresh process finds them.

folder = File.join(File.realpath(ENV.fetch("TMPDIR", "/tmp")), "vernacular-gems-#{Process.pid}")
at_exit { system("rm", "-r", folder) }
["", "/gems", "/specifications", "/own"].each { Dir.mkdir(folder + _1) }
[["nested", "1.0", "lib/deep"], ["twice", "1.0", "lib"], ["twice", "2.0", "lib"],
 ["picky", "1.0", "lib", "s.add_dependency 'twice', '< 2'"]].each do |name, version, path, more|
  root = "#{folder}/gems/#{name}-#{version}"
  system("mkdir", "-p", "#{root}/#{path}")
  File.write("#{root}/#{path}/#{name}.rb", "print '#{name}-#{version} '")
  File.write("#{folder}/specifications/#{name}-#{version}.gemspec", <<~RUBY)
    # -*- encoding: utf-8 -*-
    # stub: #{name} #{version} ruby #{path}

    Gem::Specification.new { |s| s.name, s.version, s.require_paths = "#{name}", "#{version}", ["#{path}"]; #{more} }
  RUBY
end
File.write("#{folder}/own/twice.rb", "print 'own '")

environment = { "GEM_HOME" => folder, "VERNACULAR_CACHE_DIR" => "#{folder}/cache", "VERNACULAR_GC_STRESS" => nil }
run = ->(*arguments) { system(environment, RbConfig.ruby, *arguments) }
run.call("-e", "require 'nested'; require 'twice'; puts Gem.loaded_specs['nested'].version")
# prints: nested-1.0 twice-2.0 1.0
run.call("-e", "require 'picky'; require 'twice'; puts :end") # prints: picky-1.0 twice-1.0 end
run.call("-I#{folder}/own", "-e", "gem 'twice', '1.0'; require 'twice'; puts :end") # prints: own end
run.call("--disable-gems", "-e", "p [defined?(Gem), defined?(gem)]") # prints: [nil, nil]
