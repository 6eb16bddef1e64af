# frozen_string_literal: true

# How this Ruby was built, and where it is.
module RbConfig
  executable = Ruby.__send__(:executable) || "vernacular"
  bindir, _, name = executable.rpartition("/")
  prefix = bindir.rpartition("/").first
  cpu, _, os = RUBY_PLATFORM.partition("-")
  host_os = os == "linux" ? "linux-gnu" : os
  host = "#{cpu}-unknown-#{host_os}"
  major, minor, teeny = RUBY_VERSION.split(".")
  version = "#{major}.#{minor}.0"
  library = "#{prefix}/lib/vernacular"

  TOPDIR = prefix
  DESTDIR = ""
  CONFIG = {
    "MAJOR" => major, "MINOR" => minor, "TEENY" => teeny, "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
    "ruby_version" => version, "RUBY_PROGRAM_VERSION" => RUBY_VERSION, "RUBY_API_VERSION" => "#{major}.#{minor}",
    "RUBY_BASE_NAME" => name, "RUBY_INSTALL_NAME" => name, "ruby_install_name" => name, "RUBY_SO_NAME" => name,
    "EXEEXT" => "", "EXECUTABLE_EXTS" => "", "OBJEXT" => "o", "LIBEXT" => "a", "PATH_SEPARATOR" => ":",
    "DLEXT" => os == "darwin" ? "bundle" : "so", "SOEXT" => os == "darwin" ? "dylib" : "so",
    "ENABLE_SHARED" => "no", "CROSS_COMPILING" => "no", "configure_args" => "",
    "arch" => RUBY_PLATFORM, "sitearch" => RUBY_PLATFORM, "host" => host, "build" => host, "target" => host,
    "host_cpu" => cpu, "host_os" => host_os, "host_vendor" => "unknown",
    "target_cpu" => cpu, "target_os" => os, "build_cpu" => cpu, "build_os" => host_os,
    "prefix" => prefix, "exec_prefix" => prefix, "bindir" => bindir, "libdir" => "#{prefix}/lib",
    "datadir" => "#{prefix}/share", "mandir" => "#{prefix}/share/man", "sysconfdir" => "/etc",
    "rubylibprefix" => library, "rubylibdir" => "#{library}/#{version}",
    **%w[archdir rubyarchdir topdir].to_h { |key| [key, "#{library}/#{version}/#{RUBY_PLATFORM}"] },
    **%w[site vendor].flat_map do |kind|
      folder = "#{library}/#{kind}_ruby"
      [["#{kind}dir", folder], ["#{kind}libdir", "#{folder}/#{version}"],
       ["#{kind}archdir", "#{folder}/#{version}/#{RUBY_PLATFORM}"]]
    end.to_h
  }.transform_values(&:dup)
  MAKEFILE_CONFIG = CONFIG.transform_values(&:dup)

  # Replaces each `$(name)` in a string with that setting.
  def self.expand(text, config = CONFIG)
    text.replace(text.gsub(/\$\$|\$\((\w+)\)|\$\{(\w+)\}/) { |whole| whole == "$$" ? "$" : config[$1 || $2] || whole })
  end

  def self.ruby = "#{CONFIG["bindir"]}/#{CONFIG["ruby_install_name"]}"
end

CROSS_COMPILING = nil unless defined?(CROSS_COMPILING)
