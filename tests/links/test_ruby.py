from links.marks import cases

test_links = cases(
    constants="""
        === door.rb
        class Door; def self.shut; end; end
        module Shop
          class Door; def self.shut; :shop; end; end
        end
        === a.rb
        module Shop
          class House
            def visit
              Door.shut # -> Shop.Door.shut
              ::Door.shut # -> Door.shut
            end
          end
        end
    """,
    inheritance="""
        === a.rb
        module Quiet; def hush; end; end
        class Base; def lock; end; def hush; end; end
        class Door < Base
          include Quiet
          def lock
            hush # -> Quiet.hush
            super # -> Base.lock
          end
        end
    """,
    class_methods="""
        === a.rb
        class Door
          def self.shut; end
          def shut; end
          def self.lock
            shut # -> Door.shut @ self.
          end
        end
        Door.shut # -> Door.shut @ self.
        Door.new.shut # -> Door.shut @ def shut
    """,
    receivers="""
        === a.rb
        class Door; def shut; end; end
        class House
          attr_reader :back
          def initialize
            @back = Door.new # -> Door
          end
          def visit
            @back.shut # -> Door.shut
            back.shut # -> Door.shut
          end
        end
    """,
    blocks_run_elsewhere="""
        === a.rb
        module Quiet; def hush; end; end
        class DoorTest
          describe "quiet" do
            include Quiet
          end
          describe "loud" do
            hush # -> unknown
          end
        end
    """,
    reopened_library_class="""
        === helper.rb
        class Minitest::Test; def mock_door; end; end
        === door_test.rb
        class DoorTest < Minitest::Test
          def test_shut
            mock_door # -> Minitest.Test.mock_door
            Minitest.run # -> external
          end
        end
    """,
    namesakes="""
        === a.rb
        class Stack
          def pop; end
          def read; end
          def undo(anything)
            [].pop # -> external
            File.read("a") # -> external
            anything.pop # -> unknown
          end
        end
    """,
)
