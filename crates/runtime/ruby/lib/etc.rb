# frozen_string_literal: true

Primitive.install_library("etc")

# Users, groups and the system's configuration.
module Etc
  VERSION = "1.4.6"

  Passwd = Struct.new(:name, :passwd, :uid, :gid, :gecos, :dir, :shell)
  Group = Struct.new(:name, :passwd, :gid, :mem)

  # One of the system's lists, which has a single position for the whole process.
  class Database
    def initialize(name, noun, entry, &look_up)
      @name = name
      @noun = noun
      @entry = entry
      @look_up = look_up
      database = self
      entry.extend(Enumerable).define_singleton_method(:each) do |&block|
        block ? tap { database.each(&block) } : enum_for(:each)
      end
    end

    def find(key) = @look_up.call(key)&.then { |fields| @entry.new(*fields) }
    def fetch(key) = find(key) || raise(ArgumentError, "can't find #{@noun} for #{key}")
    def read = find(true)
    def rewind = find(false)

    def each
      raise "parallel #{@name} iteration" if @listing

      begin
        @listing = true
        rewind
        while (entry = read)
          yield entry
        end
      ensure
        @listing = rewind
      end
    end
  end

  USERS = Database.new("passwd", "user", Passwd) { |key| Primitive.etc_user(key) }
  GROUPS = Database.new("group", "group", Group) { |key| Primitive.etc_group(key) }
  private_constant :Database, :USERS, :GROUPS

  module_function

  def getlogin = ENV.fetch("USER") { USERS.find(Process.uid)&.name }
  def getpwnam(name) = USERS.fetch(Primitive.etc_name(name))
  def getpwuid(id = Process.uid) = USERS.fetch(Primitive.etc_id(id))
  def getpwent = USERS.read
  def setpwent = USERS.rewind
  def endpwent = USERS.rewind
  def passwd(&) = block_given? ? USERS.each(&) : USERS.read
  def getgrnam(name) = GROUPS.fetch(Primitive.etc_name(name))
  def getgrgid(id = Process.gid) = GROUPS.fetch(Primitive.etc_id(id))
  def getgrent = GROUPS.read
  def setgrent = GROUPS.rewind
  def endgrent = GROUPS.rewind
  def group(&) = block_given? ? GROUPS.each(&) : GROUPS.read
  def sysconfdir = +"/etc"
  def systmpdir = +"/tmp"
end
