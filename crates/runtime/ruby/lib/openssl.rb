# frozen_string_literal: true

require "digest"

# OpenSSL's digests and what is built on them. Ciphers, keys, certificates and TLS are absent, and stay undefined so
# that libraries can test for them.
module OpenSSL
  class OpenSSLError < StandardError; end
  class HMACError < OpenSSLError; end

  ABSENT = %i[
    ASN1 BN Buffering Cipher Config Engine Netscape OCSP PKCS7 PKCS12 PKey Provider SSL Timestamp X509
    OPENSSL_FIPS OPENSSL_LIBRARY_VERSION OPENSSL_VERSION OPENSSL_VERSION_NUMBER VERSION
  ].freeze
  private_constant :ABSENT

  class << self
    def const_missing(name) = ABSENT.include?(name) ? Primitive.refuse("OpenSSL::#{name}") : super

    # Compares strings of one length, looking at every byte wherever they differ.
    def fixed_length_secure_compare(left, right)
      left, right = [left, right].map { |text| String.new(text).bytes }
      raise ArgumentError, "inputs must be of equal length" unless left.size == right.size

      left.zip(right).sum { |one, other| one ^ other }.zero?
    end

    def secure_compare(left, right)
      fixed_length_secure_compare(::Digest::SHA256.digest(left), ::Digest::SHA256.digest(right)) && left == right
    end
  end

  # A digest whose algorithm is chosen by name.
  class Digest < ::Digest::Class
    include ::Digest.const_get(:Delegating)

    class DigestError < OpenSSLError; end

    ALGORITHMS = {
      "MD5" => ::Digest::MD5, "RIPEMD160" => ::Digest::RMD160, "SHA1" => ::Digest::SHA1,
      "SHA256" => ::Digest::SHA256, "SHA384" => ::Digest::SHA384, "SHA512" => ::Digest::SHA512
    }.freeze
    private_constant :ALGORITHMS

    def self.digest(name, data) = new(name, data).digest

    def self.const_missing(name)
      %i[MD4 SHA224].include?(name) ? Primitive.refuse("OpenSSL::Digest::#{name}") : super
    end

    attr_reader :name

    def initialize(algorithm, data = nil)
      super()
      @name = Digest === algorithm ? algorithm.name : String.new(algorithm).upcase.sub(/\ASHA2?-(?=\d)/, "SHA")
      @state = ALGORITHMS.fetch(@name) { Primitive.refuse("The digest #{algorithm}") }.new
      update(data) if data
    end

    ALGORITHMS.each_key do |name|
      const_set(name, Class.new(self) do
        define_method(:initialize) { |data = nil| super(name, data) }
        def self.digest(data) = new(data).digest
      end)
    end
  end

  # A digest under a key, as in RFC 2104.
  class HMAC
    %i[digest hexdigest base64digest].each do |form|
      define_singleton_method(form) { |algorithm, key, data| new(key, algorithm).update(data).public_send(form) }
    end

    def initialize(key, algorithm)
      @outer = Digest.new(algorithm)
      key = String.new(key).b
      key = @outer.digest(key) if key.size > @outer.block_length
      bytes = key.ljust(@outer.block_length, "\0").bytes
      @start = Digest.new(algorithm, bytes.map { |byte| byte ^ 0x36 }.pack("C*"))
      @outer << bytes.map { |byte| byte ^ 0x5c }.pack("C*")
      reset
    end

    def update(data) = tap { @inner << data }
    alias << update

    def reset = tap { @inner = @start.dup }
    def digest = @outer.dup.update(@inner.digest).digest!
    def hexdigest = ::Digest.hexencode(digest)
    def base64digest = [digest].pack("m0")
    alias to_s hexdigest
    alias inspect hexdigest

    def ==(other)
      HMAC === other && digest.size == other.digest.size && OpenSSL.fixed_length_secure_compare(digest, other.digest)
    end

    private

    def initialize_copy(_original)
      @inner = @inner.dup
    end
  end

  # Deriving keys.
  module KDF
    class KDFError < OpenSSLError; end

    module_function

    # RFC 8018's PBKDF2.
    def pbkdf2_hmac(password, salt:, iterations:, length:, hash:)
      raise KDFError, "PKCS5_PBKDF2_HMAC: invalid iteration count" if iterations < 1
      raise ArgumentError, "negative string size (or size too big)" if length < 0

      keyed = HMAC.new(password, hash)
      blocks = (1..length.ceildiv(keyed.digest.size)).map do |index|
        link = salt.b + [index].pack("N")
        sums = Array.new(keyed.digest.size / 4, 0)
        iterations.times do
          link = keyed.reset.update(link).digest
          link.unpack("N*").each_with_index { |word, at| sums[at] ^= word }
        end
        sums.pack("N*")
      end
      blocks.join.b.byteslice(0, length)
    end

    def hkdf(*, **) = Primitive.refuse("OpenSSL::KDF.hkdf")
    def scrypt(*, **) = Primitive.refuse("OpenSSL::KDF.scrypt")
  end

  # The older way to call PBKDF2.
  module PKCS5
    module_function

    def pbkdf2_hmac(password, salt, iterations, length, hash)
      KDF.pbkdf2_hmac(password, salt:, iterations:, length:, hash:)
    end

    def pbkdf2_hmac_sha1(password, salt, iterations, length) = pbkdf2_hmac(password, salt, iterations, length, "SHA1")
  end

  # The system's random bytes.
  module Random
    class RandomError < OpenSSLError; end

    module_function

    def random_bytes(count) = ::Random.urandom(count)
    def status? = true
  end
end
