# frozen_string_literal: true

class Time
  # Times from the fields that were read from text.
  module Reading
    UNITS = %i[year mon mday hour min sec sec_fraction].freeze
    FIRSTS = [1970, 1, 1, 0, 0, 0, 0].freeze
    READERS = %i[year mon day hour min sec subsec].freeze
    UTC = /\A(?:z|utc?|-00(?::?00)?)\z/i
    # The names that mail allows. Others are too often ambiguous.
    NAMED = /\A(?:[a-ik-z]|utc?|gmt|[ecmp][sd]t)\z/i
    NUMERIC = /\A([-+])(\d\d)(?:(:?)(\d\d)(?:\3(\d\d))?)?\z/
    XMLSCHEMA = /\A\s*(-?\d+)-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(\.\d+)?(Z|[-+]\d\d(?::?\d\d)?)?\s*\z/i
    RFC2822 = /\A\s*(?:(?:#{Date::ABBR_DAYNAMES.join('|')})\s*,\s*)?(\d\d?)
               \s+(#{Date::ABBR_MONTHNAMES.compact.join('|')})\s+(\d{2,})
               \s+(\d\d)\s*:\s*(\d\d)(?:\s*:\s*(\d\d))?\s+([-+]\d{4}|UT|GMT|[ECMP][SD]T|[A-IK-Z])/ix

    class << self
      def zone_offset(kind, zone, year)
        if (match = NUMERIC.match(zone))
          seconds = (match[2].to_i * 3600) + (match[4].to_i * 60) + match[5].to_i
          match[1] == "-" ? -seconds : seconds
        elsif NAMED.match?(zone)
          Primitive.date_zone_offset(zone)
        else
          [1, 7].map { |month| kind.local(year, month, 1) }.find { |time| time.zone&.casecmp?(zone) }&.utc_offset
        end
      end

      def build(kind, text, fields, now)
        fields[:year] = yield(fields[:year]) if fields[:year] && block_given?
        unless fields[:yday] || UNITS.any? { |name| fields[name] }
          raise ArgumentError, "no time information in #{text.inspect}"
        end

        zone = fields[:zone]
        offset = zone && kind.zone_offset(zone, fields[:year] || now&.year || FIRSTS.first)
        now = offset ? now.getlocal(offset) : now.getlocal if now.respond_to?(:getlocal)
        spread_year_day(fields, now) if fields[:yday]
        values = completed(fields, now)
        values[5] += values.pop
        at_offset(kind, values, zone, offset)
      end

      def from_epoch(kind, fields)
        fraction = fields[:sec_fraction] || 0
        time = kind.at(fields[:seconds] + (fields[:seconds] < 0 ? -fraction : fraction))
        offset = fields[:zone] && kind.zone_offset(fields[:zone], time.year)
        offset ? in_zone(time, fields[:zone], offset) : time
      end

      def xmlschema(kind, text)
        match = XMLSCHEMA.match(text) or raise ArgumentError, "invalid xmlschema format: #{text.inspect}"
        *values, fraction, zone = match.captures
        values.map!(&:to_i)
        values[5] += fraction.to_r if fraction
        at_offset(kind, values, zone, zone && kind.zone_offset(zone, values.first))
      end

      def rfc2822(kind, text)
        match = RFC2822.match(text) or raise ArgumentError, "not RFC 2822 compliant date: #{text.inspect}"
        day, month, digits, *clock, zone = match.captures
        year = digits.to_i
        year += digits.size == 2 && year < 50 ? 2000 : 1900 if digits.size < 4
        at_offset(kind, [year, month, day.to_i, *clock.map(&:to_i)], zone, kind.zone_offset(zone, year))
      end

      # The local zone is preferred when it has that offset, as it also knows the offsets of other times.
      def in_zone(time, zone, offset)
        return time.utc if UTC.match?(zone)

        time.localtime.utc_offset == offset ? time : time.localtime(offset)
      end

      private

      def spread_year_day(fields, now)
        year = fields[:year] || now&.year || FIRSTS.first
        unless Date.valid_ordinal?(year, fields[:yday], Date::GREGORIAN)
          raise ArgumentError, "yday #{fields[:yday]} out of range"
        end

        date = Date.ordinal(year, fields[:yday], Date::GREGORIAN)
        fields.update(mon: date.mon, mday: date.mday)
      end

      # Units above the largest that is given come from `now`, and those below it are at their start.
      def completed(fields, now)
        largest = UNITS.index { |name| fields[name] }
        UNITS.each_with_index.map do |name, index|
          fields[name] || (now && index < largest ? now.public_send(READERS[index]) : FIRSTS[index])
        end
      end

      def at_offset(kind, values, zone, offset)
        offset ? in_zone(kind.utc(*values) - offset, zone, offset) : kind.local(*values)
      end
    end
  end
end
