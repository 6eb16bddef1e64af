# frozen_string_literal: true

class Date
  # Dates from the hashes that the parsers give, which may name a day in any of several ways, or only in part.
  module Fields
    CLOCK = %i[hour min sec].freeze

    # The ways of naming a day, each from its largest field down. The one with the most fields present is used.
    FORMS = [
      [:clock, []], [:number, %i[jd]], [:ordinal, %i[year yday]], [:civil, %i[year mon mday]],
      [:commercial, %i[cwyear cweek cwday]], [:weekday, %i[wday]], [:sunday_week, %i[year wnum0 wday]],
      [:monday_week, %i[year wnum1 wday]], [nil, %i[cwyear cweek wday]], [nil, %i[year wnum0 cwday]],
      [nil, %i[year wnum1 cwday]]
    ].freeze

    # What each form's smaller fields are when they are left out.
    FIRSTS = {
      ordinal: { yday: 1 }, civil: { mon: 1, mday: 1 }, commercial: { cweek: 1, cwday: 1 },
      sunday_week: { wnum0: 0, wday: 0 }, monday_week: { wnum1: 0, wday: 1 }
    }.freeze

    class << self
      # Checks a parser's input. The limit keeps its patterns quick.
      def text(value, limit)
        string = String.try_convert(value)
        unless string
          raise TypeError, "no implicit conversion of #{value.nil? ? 'nil' : value.class} into String"
        end
        if limit && string.bytesize > limit
          raise ArgumentError, "string length (#{string.bytesize}) exceeds the limit #{limit}"
        end
        raise ArgumentError, "invalid string (not ASCII compatible)" unless string.encoding.ascii_compatible?

        string
      end

      # The year that two digits most likely mean.
      def full_year(year, pivot = 69) = year + (year >= pivot ? 1900 : 2000)

      def fraction(digits) = Rational(digits.to_i, 10**digits.size)

      def build(kind, fields, start)
        raise Error, "invalid date" unless fields

        has_clock = kind <= DateTime
        fields = fields[:seconds] ? from_epoch(fields) : complete(fields, has_clock)
        number = day_number(fields, start) or raise Error, "invalid date"
        return kind.jd(number, start) unless has_clock

        hour, minute, second = CLOCK.map { |name| fields[name] || 0 }
        second = 59 if second == 60
        time = kind.jd(number, hour, minute, second, Rational(fields[:offset] || 0, 86_400), start)
        fields[:sec_fraction] ? time + Rational(fields[:sec_fraction], 86_400) : time
      end

      # The values for `deconstruct_keys`.
      def pick(date, keys, known)
        unless keys.nil? || Array === keys
          raise TypeError, "wrong argument type #{keys.class} (expected Array or nil)"
        end

        (keys ? keys & known : known).to_h { |key| [key, date.__send__(key)] }
      end

      private

      def from_epoch(fields)
        days, seconds = (fields[:seconds] + (fields[:offset] || 0)).divmod(86_400)
        whole = seconds.floor
        fields.merge(jd: days + 2_440_588, hour: whole / 3600, min: whole / 60 % 60, sec: whole % 60,
                     sec_fraction: seconds - whole)
      end

      # Takes the larger fields that are missing from today, and makes the smaller ones the first there are.
      def complete(fields, has_clock)
        form, names = FORMS.max_by { |name, own| (name == :number ? own : own + CLOCK).count { |key| fields[key] } }
        return fields if names.any? && names.all? { |name| fields[name] } && form != :weekday

        today = Date.today
        case form
        when :clock then has_clock && CLOCK.any? { |name| fields[name] } ? fields.merge(jd: today.jd) : fields
        when :weekday then fields.merge(jd: today.jd - today.wday + fields[:wday])
        when nil, :number then fields
        else
          larger = names.take_while { |name| !fields[name] }
          FIRSTS[form].merge(larger.to_h { |name| [name, field_of(today, name)] }, fields.compact)
        end
      end

      def field_of(date, name)
        format = { wnum0: "%U", wnum1: "%W" }[name]
        format ? date.strftime(format).to_i : date.public_send(name)
      end

      def day_number(fields, start)
        weekday = fields[:wday] || fields[:cwday]
        iso_weekday = fields[:cwday] || (weekday == 0 ? 7 : weekday)
        fields[:jd] ||
          existing(:ordinal, fields.values_at(:year, :yday), start) ||
          existing(:civil, fields.values_at(:year, :mon, :mday), start) ||
          existing(:commercial, [fields[:cwyear], fields[:cweek], iso_weekday], start) ||
          by_week(fields[:year], fields[:wnum0], weekday, 0, start) ||
          by_week(fields[:year], fields[:wnum1], weekday, 1, start)
      end

      def existing(form, values, start)
        Date.__send__(form, *values, start).jd if values.all? && Date.__send__(:"valid_#{form}?", *values, start)
      end

      # Week 1 starts on the year's first Sunday or Monday, as `first_weekday` says.
      def by_week(year, week, weekday, first_weekday, start)
        return unless year && week && weekday

        new_year = Date.ordinal(year, 1, start)
        date = new_year + ((first_weekday - new_year.wday) % 7) + (7 * (week - 1)) + ((weekday - first_weekday) % 7)
        date.jd if date.year == year
      end
    end
  end
end
