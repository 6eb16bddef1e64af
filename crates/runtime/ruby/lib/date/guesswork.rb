# frozen_string_literal: true

class Date
  # `Date._parse`: finds a weekday, a time and a date in free text. Each is blanked out once it has been read, and
  # the first way of writing a date that fits is taken.
  class Guesswork
    MONTH = /(#{ABBR_MONTHNAMES.compact.join('|')})/i
    WEEKDAY = %r{\b(#{ABBR_DAYNAMES.join('|')})[^-/\d\s]*}i
    ERA = /\b(c(?:e|\.e\.)|b(?:ce|\.c\.e\.)|a(?:d|\.d\.)|b(?:c|\.c\.))(?![a-z])/i
    HALF_DAY = /[ap](?:m\b|\.m\.)/i
    ZONE = /(?:gmt|utc?)?[-+]\d+(?:[,.:]\d+(?::\d+)?)?|[[:alpha:].\s]+(?:standard|daylight)\stime\b|
            [[:alpha:]]+(?:\sdst)?\b/ix
    TIME = /((?<!\d)\d+(?:\s*:\s*\d+(?:\s*:\s*\d+(?:[,.]\d*)?)?|\s*h\b(?:\s*\d+m(?:\s*\d+s)?)?\b|
            \s*h\s*\d+m(?:\s*\d+s)?\b|(?=\s*#{HALF_DAY}))(?:\s*#{HALF_DAY})?)(?:\s*(#{ZONE}))?/ix
    TIME_PARTS = /\A(\d+)h?(?:\s*:?\s*(\d+)(?:\s*m?\s*:?\s*(\d+)(?:[.,](\d+))?s?)?m?)?(?:\s*(#{HALF_DAY}))?/i
    SUFFIX = /(?:st|nd|rd|th)\b/i
    DAY_FIRST = /('?(?<!\d)\d+)[^-\d\s]*\s*#{MONTH}[^-\d\s']*(?:\s*#{ERA}?\s*('?-?\d+#{SUFFIX}?))?/
    MONTH_FIRST = /\b#{MONTH}[^-\d\s']*\s*('?\d+)[^-\d\s']*(?:\s*+,?\s*+#{ERA}?\s*('?-?\d+))?/
    DIGITS = /('?-?)((?<!\d)\d{2,14})(?:\s*t?\s*(\d{2,6})?(?:[,.](\d*))?)?
              (?:\s*(z\b|[-+]\d{1,4}\b|\[[-+]?\d+[^\]]*\]))?/ix

    # Forms whose groups are plain numbers, with the fields that those are.
    PARTIAL_ISO = {
      /\b(\d\d|\d{4})?-?w(\d\d)(?:-?(\d))?\b/i => %i[cwyear cweek cwday],
      /-w-(\d)\b/i => %i[cwday],
      /--(\d\d)?-(\d\d)\b/ => %i[mon mday],
      /--(\d\d)(\d\d)?\b/ => %i[mon mday],
      /(?<![,.])\b(\d\d|\d{4})-(\d{3})\b/ => %i[year yday],
      /\B-(\d{3})\b/ => %i[yday],
      /'(\d+)\b/ => %i[year]
    }.freeze

    # How a run of digits divides, by its length: fields and their widths.
    DIGIT_LAYOUTS = {
      2 => { mday: 2 }, 3 => { yday: 3 }, 4 => { mon: 2, mday: 2 }, 5 => { year: 2, yday: 3 },
      6 => { year: 2, mon: 2, mday: 2 }, 7 => { year: 4, yday: 3 }, 8 => { year: 4, mon: 2, mday: 2 },
      10 => { year: 4, mon: 2, mday: 2, hour: 2 },
      12 => { year: 4, mon: 2, mday: 2, hour: 2, min: 2 },
      14 => { year: 4, mon: 2, mday: 2, hour: 2, min: 2, sec: 2 }
    }.freeze

    attr_reader :fields

    def initialize(text, complete)
      @text = text.gsub(%r{[^-+',./:@[:alnum:]\[\]]+}, " ")
      @fields = {}
      @complete = complete
      @before_christ = false
      take(WEEKDAY) { |name| @fields[:wday] = ABBR_DAYNAMES.index(name.capitalize) }
      take(TIME) { |clock, zone| time(clock, zone) }
      named_month || separated || partial || take(DIGITS) { |*parts| digits(*parts) }
      take(/\b(bc\b|bce\b|b\.c\.|b\.c\.e\.)/i) { @before_christ = true }
      take(/\A\s*(\d\d?)\s*\z/) { |number| leftover(number.to_i) }
      finish
    end

    private

    def take(pattern)
      match = pattern.match(@text) or return false
      @text = "#{match.pre_match} #{match.post_match}"
      yield(*match.captures)
      true
    end

    def store(names, texts)
      names.zip(texts) { |name, text| @fields[name] = text.to_i if text }
    end

    def month(name) = ABBR_MONTHNAMES.index(name.capitalize).to_s

    def time(clock, zone)
      *numbers, fraction, half_day = TIME_PARTS.match(clock).captures
      store(%i[hour min sec], numbers)
      @fields[:hour] = (@fields[:hour] % 12) + (half_day.start_with?("p", "P") ? 12 : 0) if half_day
      @fields[:sec_fraction] = Fields.fraction(fraction) if fraction
      @fields[:zone] = zone if zone
    end

    def named_month
      take(DAY_FIRST) { |day, name, era, year| date(year, month(name), day, era) } ||
        take(MONTH_FIRST) { |name, day, era, year| date(year, month(name), day, era) }
    end

    def separated
      take(/('?[-+]?(?<!\d)\d+)-(\d+)-('?-?\d+)/) { |*parts| date(*parts) } ||
        take(/\b([mtshr])(\d+)\.(\d+)\.(\d+)/i) do |era, year, *rest|
          store(%i[year mon mday], [Primitive.date_era_base(era) + year.to_i, *rest])
        end ||
        take(/('?-?(?<!\d)\d+)-#{MONTH}[^-.]*-('?-?\d+)/o) { |day, name, year| date(year, month(name), day) } ||
        take(/\b#{MONTH}[^-.]*-('?-?\d+)(?:-('?-?\d+))?/o) { |name, day, year| date(year, month(name), day) } ||
        take(%r{('?-?(?<!\d)\d+)/\s*('?\d+)(?:\D\s*('?-?\d+))?}) { |*parts| date(*parts) } ||
        take(/('?-?(?<!\d)\d+)\.\s*('?\d+)\.\s*('?-?\d+)/) { |*parts| date(*parts) }
    end

    def partial
      PARTIAL_ISO.any? { |pattern, names| take(pattern) { |*texts| store(names, texts) } } ||
        take(/\b#{MONTH}\S*/o) { |name| store([:mon], [month(name)]) } ||
        take(/((?<!\d)\d+)#{SUFFIX}/o) { |day| store([:mday], [day]) }
    end

    # Only a year has an apostrophe or more than two characters.
    def year?(text) = text && (text.start_with?("'") || text.size > 2)

    # Takes three parts that should be a year, a month and a day, and reorders them if they cannot be.
    def date(year, month, day, era = nil)
      year, month, day = nil, year, month if year && !day
      year, day = day, nil if !year && year?(day)
      year, day = day, year[/\d+/] if year&.match?(/\d\D/)
      year, month, day = month, day, year if year?(month)
      year, day = day, year if year?(day)
      @before_christ = true if era&.start_with?("b", "B")
      @complete = false if year&.match?(/[-+]|\d{3}/)
      store(%i[year mon mday], [year&.[](/[-+]?\d+/), month&.[](/\d+/), day&.[](/\d+/)])
    end

    def digits(prefix, run, clock, fraction, zone)
      if fraction && !clock
        backwards(run, %i[sec min hour mday mon year])
      else
        forwards(run, prefix == "'" && run.size == 4 ? { year: 2, mon: 2 } : DIGIT_LAYOUTS.fetch(run.size, {}))
      end
      @fields[:year] = -@fields[:year] if @fields[:year] && prefix.end_with?("-")
      if clock&.size&.even?
        fraction ? backwards(clock, %i[sec min hour]) : forwards(clock, { hour: 2, min: 2, sec: 2 })
      end
      @fields[:sec_fraction] = Fields.fraction(fraction) unless fraction.nil? || fraction.empty?
      digit_zone(zone) if zone
    end

    def forwards(run, layout)
      @complete = false if layout[:year] == 4
      store(layout.keys, run.unpack(layout.values.map { |width| "a#{width}" }.join).reject(&:empty?))
    end

    # Before a fraction, digits end with the seconds, so they are read from the right.
    def backwards(run, names)
      @complete = false if run.size == 14
      store(names, run.reverse.unpack("a2a2a2a2a2a4").reject(&:empty?).map(&:reverse))
    end

    # A zone may be in brackets, as an offset and a name: `[+9:JST]`.
    def digit_zone(zone)
      return @fields[:zone] = zone unless zone.start_with?("[")

      offset, name = zone[1...-1].split(":", 2)
      @fields[:zone] = name || offset
      @fields[:offset] = Primitive.date_zone_offset(offset.match?(/\A\d/) ? "+#{offset}" : offset)
    end

    # A lone number is the day if there is a time, and the hour if there is a day.
    def leftover(number)
      if @fields[:hour]
        @fields[:mday] ||= number if number.between?(1, 31)
      elsif @fields[:mday] && number <= 24
        @fields[:hour] = number
      end
    end

    def finish
      %i[cwyear year].each do |name|
        year = @fields[name] or next
        year = 1 - year if @before_christ
        @fields[name] = @complete && year.between?(0, 99) ? Fields.full_year(year) : year
      end
      @fields[:offset] ||= Primitive.date_zone_offset(@fields[:zone]) if @fields[:zone]
    end
  end
end
