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
  # This handler runs first. Ruby reports what it raises, and the script's own handlers find that in `$!`.
  at_exit { raise e, cause: e.cause }
end

# Ruby must not go on to parse the script itself. But when it stops this early it keeps the status that is given here,
# whatever the handlers do, and minitest runs whole suites in one. So a new status is forced, as late as can be.
status_of = ->(error) { error.is_a?(SystemExit) ? error.status : (error && 1) || 0 }
status = status_of.call(e)
process = Process.pid
Vernacular::Hook.last_handler = lambda do |error|
  next if Process.pid != process || status_of.call(error) == status

  streams = ObjectSpace.each_object(IO).to_a
  ObjectSpace.define_finalizer(Vernacular, proc do
    streams.each do |stream|
      stream.flush
    rescue IOError, SystemCallError
      # It is closed, or was only for reading.
    end
    exit!(status_of.call(error))
  end)
end
exit status
