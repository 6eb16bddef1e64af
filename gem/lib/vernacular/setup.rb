# frozen_string_literal: true

# Rewrites each project file that is loaded from now on. Vernacular's own VM does that anyway.
require "vernacular"

Vernacular::Hook.install if RUBY_ENGINE == "ruby"
