# Prints CRuby's answers to seeded questions, one a line: the operation, its operands and the result, between tabs.
#
#   ruby record_answers.rb > answers.tsv
#
# An argument multiplies the number of questions.
$VERBOSE = nil
ROUNDS = Integer(ARGV.fetch(0, 1))
srand 1

EDGES = [0, 1, -1, 2, -2, 10, 63, 64, 2**53 + 1, 2**62, 2**63 - 1, 2**63, -2**63, -2**63 - 1, 0.0, -0.0, 0.5, 1.0, -1.0,
         2.5, 2.0**63, 1e15, 1e16, 1e-4, 1e-5, 5e-324, Float::MAX, Float::INFINITY, -Float::INFINITY, Float::NAN,
         0r, 1r, -1r, 1/2r, -5/2r].freeze

def signed(bits) = rand(-2**bits..2**bits)
def decimal = Float("#{signed(rand(1..24))}#{[5, nil].sample}e#{rand(-9..2)}")

def number
  case rand(8)
  when 0, 1 then EDGES.sample
  when 2 then signed(5)
  when 3 then signed(rand(130))
  when 4, 5 then decimal
  when 6 then signed(53) * 2.0**rand(-110..30)
  else Rational(signed(rand(70)), rand(1..2**rand(40)))
  end
end

def ask(*question)
  answer = begin
    value = yield
    value.is_a?(Complex) ? "Complex" : value.inspect
  rescue ZeroDivisionError, FloatDomainError, Math::DomainError => e
    e.message
  end
  puts [*question, answer].join("\t")
end

def text(pieces) = Array.new(rand(1..6)) { pieces.sample }.join

(ROUNDS * 60).times do
  %w[+ - * / % <=> divmod div fdiv].each do |op|
    a, b = number, number
    ask(op, a, b) { a.send(op, b) }
  end
  %w[& | ^ << >>].each do |op|
    a, b = signed(rand(130)), signed(op.size == 2 ? 7 : rand(130))
    ask(op, a, b) { a.send(op, b) }
  end
  a, b = number, [signed(2), signed(2) / 2r, signed(3) / 2.0].sample
  ask("**", a, b) { a**b }
  %w[floor ceil truncate up down even].each do |mode|
    a, digits = number, [rand(-3..8), rand(-20..20)].sample
    ask("round", a, digits, mode) { a.respond_to?(mode) ? a.send(mode, digits) : a.round(digits, half: mode) }
  end
  a = [Random.bytes(8).unpack1("D"), number].sample
  ask("to_f", a) { a.to_f }

  digits, radix = text(%w[0 0 1 7 9 f _ - + 0x 0b 0o 0d 99999999999] + [" "]), [0, 0, 2, 8, 10, 16, 36].sample
  ask("Integer", digits, radix) { Integer(digits, radix, exception: false) }
  ask("String#to_i", digits, radix) { digits.to_i(radix) }
  digits = text(%w[0 1 1 25 25 . . e E- _ - +] + [" "])
  ask("Float", digits) { Float(digits, exception: false) }
  ask("String#to_f", digits) { digits.to_f }
  hex = "0x#{rand(2**44).to_s(16)}.#{rand(99)}p#{rand(-1000..1000)}"
  ask("Float", hex) { Float(hex) }
  fraction = "#{%w[- +].sample}#{rand(999)}#{%w[.5 e2 .25e-3 _0].sample}#{["/#{rand(9)}", "", " ", "x", "/"].sample}"
  ask("Rational", fraction) { Rational(fraction) rescue $!.is_a?(ArgumentError) ? nil : raise }
  ask("String#to_r", fraction) { fraction.to_r }

  # Other functions vary in their last bit between maths libraries.
  a = number
  ask("Math", "sqrt", a) { Math.sqrt(a) }
end
