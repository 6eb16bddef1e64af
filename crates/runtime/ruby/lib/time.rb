# frozen_string_literal: true

require "date"

# Reading times from text, and writing them in the forms of mail and HTTP.
class Time
  VERSION = "0.4.2"

  autoload :Reading, "time/reading"
  private_constant :Reading

  class << self
    # The offset in seconds that a zone's name or digits stand for, or nil.
    def zone_offset(zone, year = now.year) = Reading.zone_offset(self, zone, year)

    # What the text leaves out comes from `now`. A block may turn a year of two digits into a full one.
    def parse(text, now = self.now, &)
      Reading.build(self, text, Date._parse(text, !block_given?), now, &)
    end

    def strptime(text, format, now = self.now, &)
      fields = Date._strptime(text, format)
      raise ArgumentError, "invalid date or strptime format - '#{text}' '#{format}'" unless fields
      return Reading.from_epoch(self, fields) if fields[:seconds]

      if fields.keys.intersect?(%i[cwyear cweek wnum0 wnum1]) && !fields.keys.intersect?(%i[mon mday yday])
        date = Date.strptime(text, format)
        fields.update(year: date.year, mon: date.mon, mday: date.mday)
      end
      Reading.build(self, text, fields, now, &)
    end

    def xmlschema(text) = Reading.xmlschema(self, text)
    alias iso8601 xmlschema

    def rfc2822(text) = Reading.rfc2822(self, text)
    alias rfc822 rfc2822

    def httpdate(text)
      fields = Date._httpdate(text, limit: nil)
      raise ArgumentError, "not RFC 2616 compliant date: #{text.inspect}" if fields.empty?

      fields[:year] -= 100 if fields[:year] >= 2050 && text.include?("-")
      utc(*fields.values_at(:year, :mon, :mday, :hour, :min, :sec))
    end

    private

    # Libraries that add a format of their own, as RSS does, build on these.

    def zone_utc?(zone) = Reading::UTC.match?(zone)
    def apply_offset(*fields, offset) = (utc(*fields) - offset).to_a.first(6).reverse

    def force_zone!(time, zone, offset = zone_offset(zone))
      offset ? Reading.in_zone(time, zone, offset) : time.localtime
    end
  end

  def rfc2822 = strftime(utc? ? "%a, %d %b %Y %T -0000" : "%a, %d %b %Y %T %z")
  alias rfc822 rfc2822

  def httpdate = getutc.strftime("%a, %d %b %Y %T GMT")
end
