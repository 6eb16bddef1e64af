# frozen_string_literal: true

# The methods of Enumerable that cut the elements into runs, as an enumerator asks for them.
module Enumerable
  def chunk
    return Primitive.sized_enumerator(self, :chunk) unless block_given?

    Enumerator.new do |out|
      run = run_key = nil
      Primitive.elements(self).each do |element|
        key = yield element
        skipped = nil.equal?(key) || :_separator.equal?(key)
        alone = :_alone.equal?(key)
        if Symbol === key && key.start_with?("_") && !skipped && !alone
          Kernel.raise "symbols beginning with an underscore are reserved"
        end
        next run << element if run && !skipped && !alone && Primitive.is_same_element(run_key, key)

        out << [run_key, run] if run
        run = skipped ? nil : [element]
        run_key = key
      end
      out << [run_key, run] if run
      nil
    end
  end

  def slice_when
    Kernel.raise ArgumentError, "tried to create Proc object without a block" unless block_given?

    Enumerator.new do |out|
      run = previous = nil
      Primitive.elements(self).each do |element|
        if run && yield(previous, element)
          out << run
          run = nil
        end
        (run ||= []) << (previous = element)
      end
      out << run if run
      nil
    end
  end

  def chunk_while
    Kernel.raise ArgumentError, "tried to create Proc object without a block" unless block_given?

    slice_when { |previous, element| !yield(previous, element) }
  end

  def slice_before(*pattern)
    expected = block_given? ? 0 : 1
    unless pattern.size == expected
      Kernel.raise ArgumentError, "wrong number of arguments (given #{pattern.size}, expected #{expected})"
    end

    Enumerator.new do |out|
      run = nil
      Primitive.elements(self).each do |element|
        if (block_given? ? yield(element) : pattern[0] === element) && run
          out << run
          run = nil
        end
        (run ||= []) << element
      end
      out << run if run
      nil
    end
  end

  def slice_after(*pattern)
    Kernel.raise ArgumentError, "both pattern and block are given" if block_given? && !pattern.empty?
    unless block_given? || pattern.size == 1
      Kernel.raise ArgumentError, "wrong number of arguments (given #{pattern.size}, expected 1)"
    end

    Enumerator.new do |out|
      run = nil
      Primitive.elements(self).each do |element|
        (run ||= []) << element
        next unless block_given? ? yield(element) : pattern[0] === element

        out << run
        run = nil
      end
      out << run if run
      nil
    end
  end

  def chain(*others)
    chain = Enumerator::Chain.new(self, *others)
    others.any?(Enumerator::Lazy) || Enumerator::Lazy === self ? chain.lazy : chain
  end
end
