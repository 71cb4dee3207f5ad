from links.marks import cases

test_links = cases(
    scopes="""
        === a.py
        def shut(): ...
        def nested():
            def shut(): ...
            shut()  # -> nested.shut
        def given(shut):
            shut()  # -> unknown
        class Door:
            def shut(self):
                shut()  # -> shut
    """,
    imports="""
        === shop/__init__.py
        from .door import shut as close
        === shop/door.py
        def shut(): ...
        === shop/lid.py
        def lift(): ...
        === a.py
        import shop.door as d
        from shop import close
        from shop.lid import *
        d.shut()  # -> shut
        close()  # -> shut
        lift()  # -> lift
    """,
    inheritance="""
        === a.py
        class Base:
            def shut(self): ...
            def lock(self): ...
        class Quiet(Base): ...
        class Loud(Base):
            def shut(self): ...
        class Door(Quiet, Loud):
            def lock(self):
                self.shut()  # -> Loud.shut
                super().lock()  # -> Base.lock
    """,
    receivers="""
        === a.py
        class Door:
            def shut(self): ...
        class House:
            def __init__(self):
                self.back = Door()  # -> Door
            def front(self) -> "Door": ...
        def visit(house: House, doors: list[Door], named: dict[str, Door], spare: Door | None):
            house.back.shut()  # -> Door.shut
            house.front().shut()  # -> Door.shut
            spare.shut()  # -> Door.shut
            named["a"].shut()  # -> Door.shut
            for door in doors:
                door.shut()  # -> Door.shut
    """,
    decorators="""
        === a.py
        def traced(function): ...
        @traced  # -> traced
        def shut(): ...
    """,
    dict_items="""
        === a.py
        class Door:
            def shut(self): ...
        def visit(named: dict[str, Door]):
            for _, each in named.items():
                each.shut()  # -> Door.shut
    """,
    namesakes="""
        === a.py
        import json
        def pop(): ...
        def loads(): ...
        def settle(): ...
        def undo(steps: list, pick):
            steps.pop()  # -> external
            json.loads("")  # -> external
            pick().settle()  # -> unknown
    """,
)
