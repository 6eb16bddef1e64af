# frozen_string_literal: true

# For `ruby -r`. The entry script never reaches the hook, so one that needs rewriting is run from here.
require "vernacular/setup"

return unless RUBY_ENGINE == "ruby"

script, data_length = Vernacular::Hook.entry($PROGRAM_NAME)
return unless script

# Ruby will not get as far as the libraries that were to follow this one.
ENV.fetch("RUBYOPT", "").partition("-rvernacular/entry").last.scan(/(?<=\s)-r\s*(\S+)/) { |(name)| require name }
if data_length
  DATA = File.open($PROGRAM_NAME, "r:UTF-8")
  DATA.seek(-data_length, IO::SEEK_END)
end

depth = caller(0).size + 1
begin
  script.eval
rescue Exception => e # rubocop:disable Lint/RescueException
  e.set_backtrace(e.backtrace[...-depth]) if !e.frozen? && e.backtrace&.at(-depth + 1)&.start_with?(__FILE__)
  raise
end

# Ruby must not go on to parse the script itself. This handler runs first, and a `throw` clears `$!`, so that the
# script's own handlers see an ordinary ending.
at_exit { catch { |tag| throw tag } }
exit
