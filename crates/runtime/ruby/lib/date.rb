# frozen_string_literal: true

Primitive.install_library("date")

# A day in a calendar that is Julian until its day of reform, and Gregorian from then on.
class Date
  VERSION = "3.5.1"

  ITALY = 2_299_161
  ENGLAND = 2_361_222
  JULIAN = Float::INFINITY
  GREGORIAN = -Float::INFINITY

  names = ->(dates, format) { dates.map { |date| date&.strftime(format.encode("US-ASCII")).freeze }.freeze }
  months = [nil] + Array.new(12) { |index| new(2001, index + 1) }
  week = Array.new(7) { |index| new(2001, 4, index + 1) }
  MONTHNAMES = names.call(months, "%B")
  ABBR_MONTHNAMES = names.call(months, "%b")
  DAYNAMES = names.call(week, "%A")
  ABBR_DAYNAMES = names.call(week, "%a")

  autoload :Infinity, "date/infinity"
  autoload :Fields, "date/fields"
  autoload :Guesswork, "date/guesswork"
  autoload :Standards, "date/standards"
  private_constant :Fields, :Guesswork, :Standards

  class << self
    def today(start = ITALY) = jd(Primitive.date_from_time(self, nil).jd, start)

    def _strptime(text, format = "%F") = Primitive.date_strptime(text, format)

    def strptime(text = "-4712-01-01", format = "%F", start = ITALY)
      Fields.build(self, Primitive.date_strptime(text, format), start)
    end

    def _parse(text, complete = true, limit: 128) = Guesswork.new(Fields.text(text, limit), complete).fields

    def parse(text = "-4712-01-01", complete = true, start = ITALY, limit: 128)
      Fields.build(self, Guesswork.new(Fields.text(text, limit), complete).fields, start)
    end

    {
      iso8601: "-4712-01-01",
      xmlschema: "-4712-01-01",
      jisx0301: "-4712-01-01",
      rfc3339: "-4712-01-01T00:00:00+00:00",
      rfc2822: "Mon, 1 Jan -4712 00:00:00 +0000",
      httpdate: "Mon, 01 Jan -4712 00:00:00 GMT"
    }.each do |name, first_day|
      define_method(:"_#{name}") { |text, limit: 128| Standards.read(name, text, limit) }
      define_method(name) do |text = first_day, start = ITALY, limit: 128|
        Fields.build(self, Standards.read(name, text, limit), start)
      end
    end
    alias _rfc822 _rfc2822
    alias rfc822 rfc2822

    def _load(data) = allocate.marshal_load(Marshal.load(data))
  end

  def sunday? = wday == 0
  def monday? = wday == 1
  def tuesday? = wday == 2
  def wednesday? = wday == 3
  def thursday? = wday == 4
  def friday? = wday == 5
  def saturday? = wday == 6
  def infinite? = false

  def italy = new_start(ITALY)
  def england = new_start(ENGLAND)
  def julian = new_start(JULIAN)
  def gregorian = new_start(GREGORIAN)

  def step(last, by = 1)
    return to_enum(:step, last, by) unless block_given?

    direction = by <=> 0
    raise ArgumentError, "#{by.inspect} not comparable with 0" unless Integer === direction

    date = self
    while direction == 0 || (direction > 0 ? date <= last : date >= last)
      yield date
      date += by
    end
    self
  end

  def upto(last, &) = block_given? ? step(last, 1, &) : to_enum(:upto, last)
  def downto(last, &) = block_given? ? step(last, -1, &) : to_enum(:downto, last)

  def deconstruct_keys(keys) = Fields.pick(self, keys, %i[year month day yday wday])

  def to_date = self
  def to_datetime = DateTime.jd(jd, 0, 0, 0, 0, start)

  def to_time
    date = gregorian
    Time.local(date.year, date.mon, date.mday)
  end
end

# A date with a time of day and an offset from UTC.
class DateTime
  class << self
    undef_method :today

    def now(start = Date::ITALY) = Primitive.date_from_time(self, nil).new_start(start)

    def _strptime(text, format = "%FT%T%z") = super

    def strptime(text = "-4712-01-01T00:00:00+00:00", format = "%FT%T%z", start = Date::ITALY) = super
  end

  def deconstruct_keys(keys) = Fields.pick(self, keys, %i[year month day yday wday hour min sec sec_fraction zone])

  def to_date = Date.jd(jd, start)
  def to_datetime = self

  def to_time
    date = gregorian
    Time.new(date.year, date.mon, date.mday, hour, min, sec + sec_fraction, (offset * 86_400).to_i)
  end
end

# Times as dates.
class Time
  def to_time = self
  def to_date = Date.jd(Primitive.date_from_time(Date, self).jd)
  def to_datetime = Primitive.date_from_time(DateTime, self)
end
