# frozen_string_literal: true

# Enumerators that are made from a block, or from other collections.
class Enumerator
  def initialize(size = nil, &block)
    raise ArgumentError, "tried to create Proc object without a block" unless block

    Primitive.enumerator_initialize(self, Generator.new(&block), size)
  end

  def +(other)
    chain(other)
  end

  def self.produce(initial = (absent = true; nil), size: Float::INFINITY, &block)
    raise ArgumentError, "no block given" unless block

    producer = Primitive.set_parts(Producer.allocate, [block, absent, initial])
    Primitive.enumerator_initialize(Enumerator.allocate, producer, size)
  end

  def self.product(*factors, **keywords, &block)
    product = Product.new(*factors, **keywords)
    return product unless block

    product.each(&block)
    nil
  end

  # What a generator's block gives its elements to.
  class Yielder
    def initialize(&block)
      raise LocalJumpError, "no block given" unless block

      Primitive.set_parts(self, block)
    end

    def to_proc
      method(:yield).to_proc
    end
  end

  # The collection that the block of `Enumerator.new` stands for.
  class Generator
    include Enumerable

    def initialize(&block)
      raise LocalJumpError, "no block given" unless block

      Primitive.set_parts(self, block)
    end

    def each(*args, &block)
      Primitive.parts_of(self, "generator").call(Yielder.new(&block), *args)
    end
  end

  # The endless collection of `Enumerator.produce`.
  class Producer
    def each
      block, absent, value = Primitive.parts_of(self, "producer")
      value = block.call if absent
      loop do
        yield value
        value = block.call(value)
      end
      value
    rescue StopIteration
      value
    end
  end

  # The elements of several collections, one collection after another.
  class Chain < Enumerator
    def initialize(*parts) # rubocop:disable Lint/MissingSuper -- that one makes a generator
      Primitive.set_parts(self, parts)
    end

    def initialize_copy(original)
      return self if equal?(original)

      Primitive.set_parts(self, Primitive.parts_of(Primitive.check_copyable(self, original), "chain"))
    end

    def each(*args, &block)
      return args.empty? ? self : Primitive.unsized_enumerator(self, :each, *args) unless block

      Primitive.parts_of(self, "chain").each_with_index do |part, index|
        Primitive.chain_reach(self, index)
        part.each(*args, &block)
      end
      self
    end

    def size
      Primitive.parts_of(self, "chain").sum do |part|
        size = Primitive.call_if_present(part, :size)
        Integer === size ? size : (return size)
      end
    end

    def rewind
      started = Primitive.parts_of(self, "chain").first(Primitive.chain_reach(self, -1) + 1)
      started.reverse_each { |part| Primitive.call_if_present(part, :rewind) }
      Primitive.enumerator_restart(self)
    end

    def inspect
      Primitive.inspect_parts(self)
    end
  end

  # Every way to take one element from each of several collections.
  class Product < Enumerator
    def initialize(*factors, **keywords) # rubocop:disable Lint/MissingSuper -- that one makes a generator
      raise ArgumentError, "unknown keywords: #{keywords.keys.map(&:inspect).join(", ")}" unless keywords.empty?

      Primitive.set_parts(self, factors)
    end

    def initialize_copy(original)
      return self if equal?(original)

      Primitive.set_parts(self, Primitive.parts_of(Primitive.check_copyable(self, original), "product"))
    end

    def each
      return Primitive.sized_enumerator(self, :each) unless block_given?

      factors = Primitive.parts_of(self, "product")
      complete = lambda do |row|
        next yield row if row.size == factors.size

        factors[row.size].each_entry { |element| complete.call([*row, element]) }
      end
      complete.call([])
      self
    end

    def size
      sizes = Primitive.parts_of(self, "product").map do |factor|
        size = Primitive.call_if_present(factor, :size)
        0.equal?(size) ? (return 0) : size
      end
      sizes.inject(1, :*) if sizes.all? { |size| Integer === size || size == Float::INFINITY }
    end

    def rewind
      Primitive.parts_of(self, "product").each { |factor| Primitive.call_if_present(factor, :rewind) }
      Primitive.enumerator_restart(self)
    end

    def inspect
      Primitive.inspect_parts(self)
    end
  end
end
