# frozen_string_literal: true

class Date
  # The standard ways of writing dates. Each pattern's groups are named after the fields that they give.
  module Standards
    ZONE = /(?<zone>z|[-+]\d+(?::?\d\d)?)?/i
    COLON_ZONE = /(?<zone>z|[-+]\d\d:\d\d)/i
    HOUR_AND_MINUTE = /(?<hour>\d\d):(?<min>\d\d)/
    CLOCK = /#{HOUR_AND_MINUTE}:(?<sec>\d\d)/
    EXTENDED_TIME = /#{HOUR_AND_MINUTE}(?::(?<sec>\d\d)(?:[,.](?<sec_fraction>\d+))?)?#{ZONE}/
    BASIC_TIME = /(?<hour>\d\d)(?<min>\d\d)(?:(?<sec>\d\d)(?:[,.](?<sec_fraction>\d+))?)?#{ZONE}/
    XML_TIME = /#{CLOCK}(?:\.(?<sec_fraction>\d+))?/
    WEEKDAY = /(?<wday>#{ABBR_DAYNAMES.join('|')})/i
    MONTH = /(?<mon>#{ABBR_MONTHNAMES.compact.join('|')})/i

    ISO8601 = [
      /(?:(?:(?<year>[-+]?\d{2,})|-)-(?<mon>\d\d)(?:-(?<mday>\d\d))?|---(?<mday>\d\d)|
        (?<year>[-+]?\d{2,})?-(?<yday>\d{3})|
        (?<cwyear>\d{4}|\d\d)?-w(?<cweek>\d\d)-(?<cwday>\d)|-w-(?<cwday>\d))(?:t#{EXTENDED_TIME})?/ix,
      /(?:(?:(?<year>\d{4}|\d\d)|--)(?<mon>\d\d)(?<mday>\d\d)|---(?<mday>\d\d)|(?<year>\d{4}|\d\d)(?<yday>\d{3})|
        (?:(?<cwyear>\d{4}|\d\d)|-)w(?<cweek>\d\d)(?<cwday>\d)|-w-(?<cwday>\d))(?:t?#{BASIC_TIME})?/ix,
      EXTENDED_TIME,
      BASIC_TIME
    ].freeze

    PATTERNS = {
      iso8601: ISO8601,
      jisx0301: [
        /(?<era>[mtshr])?(?<era_year>\d\d)\.(?<mon>\d\d)\.(?<mday>\d\d)(?:t(?:#{EXTENDED_TIME})?)?/i, *ISO8601
      ],
      rfc3339: [/(?<year>-?\d{4})-(?<mon>\d\d)-(?<mday>\d\d)[t\s]#{XML_TIME}#{COLON_ZONE}/i],
      xmlschema: [
        /(?<year>-?\d{4,})(?:-(?<mon>\d\d)(?:-(?<mday>\d\d))?)?(?:t#{XML_TIME})?#{COLON_ZONE}?/i,
        /#{XML_TIME}#{COLON_ZONE}?/,
        /(?:--(?<mon>\d\d)(?:-(?<mday>\d\d))?|---(?<mday>\d\d))#{COLON_ZONE}?/
      ],
      rfc2822: [
        /(?:#{WEEKDAY}\s*,\s+)?(?<mday>\d\d?)\s+#{MONTH}\s+(?<mail_year>-?\d{2,})\s+#{HOUR_AND_MINUTE}(?::(?<sec>\d\d))?
          \s*(?<zone>[-+]\d{4}|[[:alpha:]]+\b)/x
      ],
      httpdate: [
        /#{WEEKDAY}\s*,\s+(?<mday>\d\d)\s+#{MONTH}\s+(?<year>-?\d{4})\s+#{CLOCK}\s+(?<zone>gmt)/i,
        /(?<wday>#{DAYNAMES.join('|')})\s*,\s+(?<mday>\d\d)\s*-\s*#{MONTH}\s*-\s*(?<year>\d\d)
          \s+#{CLOCK}\s+(?<zone>gmt)/ix,
        /#{WEEKDAY}\s+#{MONTH}\s+(?<mday>\d\d?)\s+#{CLOCK}\s+(?<year>\d{4})/
      ]
    }.freeze

    @anchored = Hash.new { |known, name| known[name] = PATTERNS[name].map { |pattern| /\A\s*#{pattern}\s*\z/ } }

    class << self
      # The fields of a date that is written to a standard. There are none if it is not.
      def read(standard, text, limit)
        return {} if text.nil?

        text = Fields.text(text, limit)
        @anchored[standard].each do |pattern|
          match = pattern.match(text)
          return fields(match.named_captures(symbolize_names: true).compact) if match
        end
        {}
      end

      private

      def fields(captures)
        captures.each_with_object({}) do |(name, text), fields|
          case name
          when :year, :cwyear then fields[name] = text.size < 4 ? Fields.full_year(text.to_i) : text.to_i
          when :mail_year then fields[:year] = text.size < 4 ? Fields.full_year(text.to_i, 50) : text.to_i
          when :era_year then fields[:year] = Primitive.date_era_base(captures[:era] || "h") + text.to_i
          when :mon then fields[name] = ABBR_MONTHNAMES.index(text.capitalize) || text.to_i
          when :wday then fields[name] = ABBR_DAYNAMES.index(text[0, 3].capitalize)
          when :sec_fraction then fields[name] = Fields.fraction(text)
          when :zone then fields.update(zone: text, offset: Primitive.date_zone_offset(text))
          else fields[name] = text.to_i unless name == :era
          end
        end
      end
    end
  end
end
