# frozen_string_literal: true

p Gem::Version.new("1.10") > Gem::Version.new("1.9") # prints: true
p RbConfig::CONFIG.key?("host_os") # prints: true
