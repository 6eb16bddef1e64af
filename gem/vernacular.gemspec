# frozen_string_literal: true

require_relative "lib/vernacular/version"

Gem::Specification.new do |spec|
  spec.name = "vernacular"
  spec.version = Vernacular::VERSION
  spec.authors = ["The Vernacular contributors"]
  spec.license = "MIT"
  spec.summary = "Extend Ruby's syntax with sigils, type annotations and rules of your own."
  spec.description = "Rewrites a project's files as CRuby loads them, and caches the compiled code. " \
                     "The rewriting is done by the vernacular executable."
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.files = Dir.glob(["LICENSE", "lib/**/*.rb", "libexec/vernacular", "sig/**/*.rbs"], base: __dir__)
  # An executable that is copied there before the build makes a gem that needs nothing else.
  spec.platform = Gem::Platform.local if spec.files.include?("libexec/vernacular")
end
