# frozen_string_literal: true

# The environment, with most of the methods of Hash.
ENV = Object.new

class << ENV
  include Enumerable

  def [](name) = Primitive.env_get(name)

  def store(name, value)
    Primitive.env_set(name, value)
    value
  end
  alias []= store

  def fetch(name, default = (absent = true; nil))
    Kernel.warn("block supersedes default value argument", uplevel: 0) if block_given? && !absent
    value = Primitive.env_get(name)
    return value if value
    return yield name if block_given?
    return default unless absent

    raise KeyError.new("key not found: \"#{name}\"", receiver: self, key: name)
  end

  def delete(name)
    name = Primitive.env_name(name)
    value = Primitive.env_get(name)
    Primitive.env_set(name, nil)
    value.nil? && block_given? ? yield(name) : value
  end

  def include?(name) = !Primitive.env_get(name).nil?
  alias member? include?
  alias key? include?
  alias has_key? include?

  def assoc(name)
    name = Primitive.env_name(name)
    value = Primitive.env_get(name)
    value && [name, value]
  end

  def value?(value) = (value = String.try_convert(value)) && Primitive.env_all(self).value?(value)
  alias has_value? value?

  def rassoc(value) = (value = String.try_convert(value)) && Primitive.env_all(self).rassoc(value)
  def key(value) = Primitive.env_all(self).key(Primitive.env_value(value))
  def keys = Primitive.env_all(self).keys
  def values = Primitive.env_all(self).values
  def values_at(*names) = names.map { |name| Primitive.env_get(name) }
  def to_hash = Primitive.env_all(self)
  def to_h(&) = Primitive.env_all(self).to_h(&)
  def to_a = Primitive.env_all(self).to_a
  def to_s = +"ENV"
  def inspect = Primitive.env_all(self).inspect
  def invert = Primitive.env_all(self).invert
  def empty? = Primitive.env_all(self).empty?
  def except(*names) = Primitive.env_all(self).except(*names.map { |name| Primitive.env_name(name) })
  def slice(*names) = names.to_h { |name| [name, Primitive.env_get(name)] }.compact
  def rehash = nil

  def size = Primitive.env_all(self).size
  alias length size

  def each_pair(&)
    return enum_for(:each_pair) { size } unless block_given?

    Primitive.env_all(self).each_pair(&)
    self
  end
  alias each each_pair

  def each_key(&)
    return enum_for(:each_key) { size } unless block_given?

    keys.each(&)
    self
  end

  def each_value(&)
    return enum_for(:each_value) { size } unless block_given?

    values.each(&)
    self
  end

  def select(&) = block_given? ? Primitive.env_all(self).select(&) : enum_for(:select) { size }
  alias filter select

  def reject(&) = block_given? ? Primitive.env_all(self).reject(&) : enum_for(:reject) { size }

  def reject!
    return enum_for(:reject!) { size } unless block_given?

    removed = Primitive.env_all(self).count { |name, value| yield(name, value) && delete(name) }
    self if removed > 0
  end

  def select!
    return enum_for(:select!) { size } unless block_given?

    reject! { |name, value| !yield(name, value) }
  end
  alias filter! select!

  def delete_if(&) = block_given? ? reject!(&) || self : enum_for(:delete_if) { size }
  def keep_if(&) = block_given? ? select!(&) || self : enum_for(:keep_if) { size }
  def clear = delete_if { true }

  def shift
    pair = Primitive.env_all(self).first
    Primitive.env_set(pair[0], nil) if pair
    pair
  end

  def merge!(*others)
    others.each do |other|
      {}.merge(other).each do |name, value|
        old = Primitive.env_get(name) if block_given?
        Primitive.env_set(name, old ? yield(name, old, value) : value)
      end
    end
    self
  end
  alias update merge!

  def replace(other)
    wanted = {}.merge(other).to_h { |name, value| [Primitive.env_name(name), Primitive.env_value(value)] }
    merge!(wanted).keep_if { |name, _| wanted.key?(name) }
  end

  def freeze = raise(TypeError, "ENV cannot be frozen")
  def dup = raise(TypeError, "Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash")

  def clone(freeze: nil)
    raise ArgumentError, "unexpected value for freeze: #{freeze.class}" unless [nil, true, false].include?(freeze)

    raise TypeError, "Cannot clone ENV, use ENV.to_h to get a copy of ENV as a hash"
  end
end
