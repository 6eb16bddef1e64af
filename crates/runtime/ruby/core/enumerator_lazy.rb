# frozen_string_literal: true

class Enumerator
  # Each method adds a stage: a block that, for each run, iterates over `source` and passes elements on to `out`.
  class Lazy < Enumerator
    def initialize(source, size = nil) # rubocop:disable Lint/MissingSuper -- that one makes a generator
      raise ArgumentError, "tried to call lazy new without a block" unless block_given?

      generator = Generator.new { |out, *args| source.each(*args) { |*values| yield(out, *values) } }
      Primitive.enumerator_initialize(self, generator, size)
      Primitive.enumerator_show_as(self, source, :each)
    end

    alias force to_a

    def lazy
      self
    end

    def map
      raise ArgumentError, "tried to call lazy map without a block" unless block_given?

      Primitive.lazy_stage(self, :map, -> { size }) do |source, out|
        source.each { |*values| out.call(yield(*values)) }
      end
    end
    alias collect map

    def flat_map
      raise ArgumentError, "tried to call lazy flat_map without a block" unless block_given?

      Primitive.lazy_stage(self, :flat_map, nil) do |source, out|
        source.each do |*values|
          mapped = yield(*values)
          is_lazy = Kernel === mapped && mapped.respond_to?(:force) && mapped.respond_to?(:each)
          elements = is_lazy ? Primitive.elements(mapped) : Primitive.try_array(mapped)
          elements ? elements.each { |element| out.call(element) } : out.call(mapped)
        end
      end
    end
    alias collect_concat flat_map

    def select
      raise ArgumentError, "tried to call lazy select without a block" unless block_given?

      Primitive.lazy_stage(self, :select, nil) do |source, out|
        source.each { |*values| out.call(*values) if yield Primitive.pack_values(values) }
      end
    end
    alias filter select
    alias find_all select

    def reject
      raise ArgumentError, "tried to call lazy reject without a block" unless block_given?

      Primitive.lazy_stage(self, :reject, nil) do |source, out|
        source.each { |*values| out.call(*values) unless yield Primitive.pack_values(values) }
      end
    end

    def filter_map
      raise ArgumentError, "tried to call lazy filter_map without a block" unless block_given?

      Primitive.lazy_stage(self, :filter_map, nil) do |source, out|
        source.each { |*values| (mapped = yield(*values)) && out.call(mapped) }
      end
    end

    def compact
      Primitive.lazy_stage(self, :compact, nil) do |source, out|
        source.each { |*values| out.call(*values) unless nil.equal?(Primitive.pack_values(values)) }
      end
    end

    def grep(pattern, &block)
      Primitive.lazy_stage(self, :grep, nil, pattern) do |source, out|
        source.each do |*values|
          element = Primitive.pack_values(values)
          next unless Primitive.lazy_matches(pattern, element, &block)

          block ? out.call(yield(element)) : out.call(*values)
        end
      end
    end

    def grep_v(pattern, &block)
      Primitive.lazy_stage(self, :grep_v, nil, pattern) do |source, out|
        source.each do |*values|
          element = Primitive.pack_values(values)
          next if Primitive.lazy_matches(pattern, element, &block)

          block ? out.call(yield(element)) : out.call(*values)
        end
      end
    end

    def uniq
      Primitive.lazy_stage(self, :uniq, nil) do |source, out|
        seen = Set.new
        source.each do |*values|
          element = Primitive.pack_values(values)
          out.call(*values) if seen.add?(block_given? ? yield(element) : element)
        end
      end
    end

    def zip(*others)
      return super if block_given?

      sources = Primitive.zip_sources(others)
      Primitive.lazy_stage(self, :zip, -> { size }, *others) do |source, out|
        cursors = Primitive.zip_cursors(sources)
        index = -1
        source.each { |*values| out.call(Primitive.zip_row(cursors, Primitive.pack_values(values), index += 1)) }
      end
    end

    def with_index(offset = 0)
      Primitive.lazy_stage(self, :with_index, -> { size }, offset) do |source, out|
        index = Primitive.first_index(offset) - 1
        source.each do |*values|
          element = Primitive.pack_values(values)
          index += 1
          next out.call([element, index]) unless block_given?

          yield element, index
          out.call(*values)
        end
      end
    end

    def take(count)
      count = Primitive.count_at_least(count, 0, "attempt to take negative size")
      Primitive.lazy_stage(self, :take, -> { size&.clamp(..count) }, count) do |source, out|
        next if count == 0

        taken = 0
        source.each do |*values|
          out.call(*values)
          break if (taken += 1) == count
        end
      end
    end

    def take_while
      raise ArgumentError, "tried to call lazy take_while without a block" unless block_given?

      Primitive.lazy_stage(self, :take_while, nil) do |source, out|
        source.each do |*values|
          break unless yield(*values)

          out.call(*values)
        end
      end
    end

    def drop(count)
      count = Primitive.count_at_least(count, 0, "attempt to drop negative size")
      Primitive.lazy_stage(self, :drop, -> { size&.-(count)&.clamp(0..) }, count) do |source, out|
        seen = 0
        source.each { |*values| out.call(*values) if (seen += 1) > count }
      end
    end

    def drop_while
      raise ArgumentError, "tried to call lazy drop_while without a block" unless block_given?

      Primitive.lazy_stage(self, :drop_while, nil) do |source, out|
        dropping = true
        source.each { |*values| out.call(*values) unless (dropping &&= yield(*values)) }
      end
    end

    def chunk(*) = super.lazy
    def chunk_while(*) = super.lazy
    def slice_when(*) = super.lazy
    def slice_before(*) = super.lazy
    def slice_after(*) = super.lazy
  end
end
