"""Tools that answer about one named item."""

import re
from bisect import bisect_left
from itertools import groupby

from ..code.catalog import Catalog, Filter
from ..code.links.values import Instance, Want
from ..code.links.written_types import type_parameters
from ..code.snapshot import Symbol
from ..core.budget import clip, counted, fit
from ..core.operations import Data, Param, operation
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from . import describe
from .context import Context
from .describe import LANGUAGE, NAME, ORIGIN, item_data, items_data, member_line, provenance, title

_DETAILED_NAMESAKES = 12
_ALL_IN_FULL_CHARS = 3000
_DOC_CHARS = 1200
_GROUPS = {
    "variants": {"variant"},
    "fields": {"field", "property", "const", "variable"},
    "methods": CALLABLE_KINDS,
}
_MEMBER_GROUPS = (*_GROUPS, "types")


def details(symbol: Symbol, catalog: Catalog) -> Data:
    """An item with its members from every file, what it derives from, and what derives from it."""
    data = item_data(symbol, catalog)
    members = catalog.members(symbol)
    for group, kinds in (*_GROUPS.items(), ("types", TYPE_KINDS)):
        data[group] = [_member_data(each, catalog) for each in members if each.kind in kinds]
    if symbol.kind not in TYPE_KINDS:
        return data
    seen, inherited = {each.name for each in members}, []
    for ancestor in catalog.hierarchy.ancestors(symbol):
        names = list(dict.fromkeys(each.name for each in catalog.members(ancestor) if each.name not in seen))
        inherited.append(
            {
                "qualified": ancestor.title,
                "file": ancestor.file.path,
                "line": ancestor.line,
                "members": names,
            }
        )
        seen.update(names)
    subtypes = items_data(
        (e for e in catalog.subtypes(symbol) if e.kind == "impl" or catalog.is_listed(e)), catalog
    )
    return data | {"traits": catalog.traits_of(symbol), "inherited": inherited, "subtypes": subtypes}


def _member_data(member: Symbol, catalog: Catalog) -> Data:
    definition = catalog.definition_of(member)
    return item_data(member, catalog) | ({"defined_at": definition.place} if definition else {})


def _render_details(item: Data, room: int) -> str:
    extent = f"-{item['end_line']}" if item["end_line"] > item["line"] else ""
    access = f" · {item['visibility']}" if item["visibility"] != "public" else ""
    head = [f"{title(item)} · {provenance(item)}{extent}{access}", describe.signature(item, _DOC_CHARS)]
    head.append(clip(item["doc"], min(_DOC_CHARS, room // 4)))
    if unwritten := [trait for trait in item.get("traits", ()) if trait not in item["signature"]]:
        head.append(f"Traits: {', '.join(unwritten)}")
    tail = [
        f"From {base['qualified']} ({describe.place(base)}): {describe.some(base['members'])}"
        for base in item.get("inherited", ())
        if base["members"]
    ]
    if subtypes := item.get("subtypes"):
        names = [each["type"] if each["kind"] == "impl" else each["qualified"] for each in subtypes]
        tail.append(f"Subtypes: {describe.some(names)}")

    # Every member's name is worth more than any signature, and every signature more than any doc.
    members = [each for group in _MEMBER_GROUPS for each in item[group]]
    first_overloads = {each["name"]: each for each in reversed(members)}
    members.sort(key=lambda each: (each["visibility"] != "public", first_overloads[each["name"]] is not each))

    def rendered(in_full: int, *, with_docs: bool = False) -> str:
        chosen = {id(each) for each in members[:in_full]}
        body = [line for group in _MEMBER_GROUPS for line in _group_lines(item, group, chosen, with_docs)]
        cut = len(members) - in_full
        note = f"{counted(cut, 'signature')} left out: ask for {item['name']}.MEMBER, or raise max_chars."
        return "\n".join(filter(None, [*head, *body, *tail, note * bool(cut)]))

    if len(text := rendered(len(members), with_docs=True)) > room:
        too_many = bisect_left(range(len(members) + 1), True, key=lambda count: len(rendered(count)) > room)
        text = rendered(max(0, too_many - 1))
    return fit(text.split("\n"), room, "lines", "raise max_chars")


def _group_lines(holder: Data, group: str, in_full: set[int], with_docs: bool) -> list[str]:
    lines = [f"{group.capitalize()}:"] * bool(holder[group])
    for member in (each for each in holder[group] if id(each) in in_full):
        line = member_line(member, holder) + (f" → {member['defined_at']}" if "defined_at" in member else "")
        lines.append(describe.with_summary(line, member) if with_docs else line)
    rest = [each for each in holder[group] if id(each) not in in_full]
    for label, is_public in (("also", True), ("not public", False)):
        names = list(
            dict.fromkeys(each["name"] for each in rest if (each["visibility"] == "public") == is_public)
        )
        lines += [f"  {label}: {', '.join(names[start : start + 25])}" for start in range(0, len(names), 25)]
    return lines


def _render_item(data: Data, room: int) -> str:
    if not data["items"]:
        return str(data["missing"])
    first, *others = items = data["items"]
    if len(items) <= _DETAILED_NAMESAKES:
        in_full = "\n\n".join(_render_details(each, room) for each in items)
        if not others or len(in_full) <= min(room, _ALL_IN_FULL_CHARS):
            return in_full
    lines = [
        member_line(each, first)
        if (each["qualified"], each["file"]) == (first["qualified"], first["file"])
        else f"  {title(each)} · {provenance(each)}"
        for each in others
    ]
    heading = f"{counted(len(others), 'namesake')} (choose with Type.name, file:name or file:line):"
    share = max(room // 3, room - len(_render_details(first, room)) - 2)
    namesakes = fit([heading, *lines], share, "namesakes", "filter by file, origin or language")
    return f"{_render_details(first, room - len(namesakes) - 2)}\n\n{namesakes}"


def look_up(catalog: Catalog, name: str, where: Filter, kinds: frozenset[str] | None = None) -> Data:
    found = catalog.find(name, where)
    if not found:
        return describe.nothing_named(catalog, name, catalog.why_not_found(name, where))
    fitting = [each for each in found if kinds is None or each.kind in kinds]
    if not fitting:
        return {"items": [], "missing": f"`{name}` is a {found[0].kind} ({found[0].place}): use get_item."}
    # A partial class is one type, and a member that is declared and defined is one member.
    fitting = [each for each in fitting if catalog.definition_of(each) not in fitting]
    merged = list({catalog.hierarchy.parts(each)[0]: None for each in fitting})
    items = [details(each, catalog) for each in merged[:_DETAILED_NAMESAKES]]
    items += items_data(merged[_DETAILED_NAMESAKES:], catalog)
    return {"items": items, "notes": describe.parse_notes([merged[0].file])}


@operation(
    _render_item,
    name=NAME,
    language=LANGUAGE,
    origin=ORIGIN,
    file=Param(),
    scope=Param("As origin", listed=False),
    resend=Param("Accepted; an item is always sent", "boolean", listed=False),
)
def get_item(
    context: Context,
    name: str,
    language: str | None = None,
    origin: str | None = None,
    file: str | None = None,
    scope: str | None = None,
    resend: bool = False,
) -> Data:
    """A type's or function's signature, doc, members from all files, bases, subtypes and namesakes."""
    return context.from_code(
        lambda catalog: look_up(catalog, name, catalog.filter(language, origin or scope, file))
    )


def _render_variants(data: Data, room: int) -> str:
    lines = []
    for enum in data["items"][:_DETAILED_NAMESAKES]:
        lines.append(f"{title(enum)} · {provenance(enum)}")
        lines += [describe.with_summary(member_line(each, enum), each) for each in enum["variants"]]
        lines += [] if enum["variants"] else [f"  not an enum: {describe.signature(enum, 600)}"]
    return data.get("missing") or fit(lines, room)


@operation(_render_variants, name=Param(required=True))
def get_variants(context: Context, name: str) -> Data:
    """An enum's variants, with their fields and docs."""

    def answer(catalog: Catalog) -> Data:
        data = look_up(catalog, name, Filter(), TYPE_KINDS)
        for item in data["items"][:_DETAILED_NAMESAKES]:
            if item["language"] == "go":  # its enums are the constants of a type
                constants = catalog.listed(catalog.snapshot.of_kinds("const"))
                folder = catalog.snapshot.files[item["file"]].folder
                typed = (
                    each for each in constants if each.type == item["name"] and each.file.folder == folder
                )
                item["variants"] = items_data(typed, catalog)
        return data

    return context.from_code(answer)


def _render_traits(data: Data, room: int) -> str:
    lines = []
    for item in data["items"][:_DETAILED_NAMESAKES]:
        lines += [
            f"{title(item)} · {provenance(item)}",
            f"Has: {', '.join(item['traits']) or 'none declared'}",
        ]
        if ancestors := [f"{each['qualified']} ({describe.place(each)})" for each in item["inherited"]]:
            lines.append(f"Ours, with those inherited: {', '.join(ancestors)}")
        if item["blanket_impls"]:
            lines.append(f"If it meets their bounds: {describe.some(item['blanket_impls'], 5)}")
        if item["lacks"]:
            lines.append(f"Not declared for it: {describe.some(item['lacks'])}")
        if item["subtypes"]:
            lines += [
                "Implemented or extended by:",
                *(f"  {title(s)} {describe.place(s)}" for s in item["subtypes"]),
            ]
    return data.get("missing") or fit(lines, room)


def _met_by(catalog: Catalog, item: Data, interfaces: list[Symbol]) -> list[Symbol]:
    """A look at the methods' names spares most interfaces the search for all that meet them."""
    place = (item["file"], item["line"])
    own = next(each for each in catalog.snapshot.named(item["name"]) if (each.file.path, each.line) == place)

    def has_the_names_of(interface: Symbol) -> bool:
        names = catalog.hierarchy.members(interface)
        return all(catalog.resolver.find(Instance(own), name, Want.CALLED) for name in names)

    return [each for each in interfaces if has_the_names_of(each) and own in catalog.subtypes(each)]


def _blanket_impls(catalog: Catalog, traits: list[Symbol]) -> list[Symbol]:
    """The blocks that give one of these traits to every type within some bounds."""
    wanted = set(traits)

    def gives_one(block: Symbol) -> bool:
        bases = catalog.hierarchy.bases_in(block, Instance(block))
        return any(isinstance(base, Instance) and base.type in wanted for base in bases)

    return [
        block
        for block in catalog.snapshot.of_kinds("impl")
        if block.type == block.name and block.name in type_parameters(block.generics) and gives_one(block)
    ]


@operation(_render_traits, type_name=Param(required=True))
def get_trait_implementations(context: Context, type_name: str) -> Data:
    """The traits and bases that a type has and lacks, and the types that implement or extend it."""

    def answer(catalog: Catalog) -> Data:
        data = look_up(catalog, type_name, Filter(), TYPE_KINDS)
        traits = catalog.listed(catalog.snapshot.of_kinds("trait", "interface"))
        for item in data["items"][:_DETAILED_NAMESAKES]:
            others = [each for each in traits if each.file.language == item["language"] and not each.is_test]
            if item["language"] == "go":  # where an interface is met without being named
                item["traits"] += [each.qualified for each in _met_by(catalog, item, others)]
            blankets = _blanket_impls(catalog, others) if item["language"] == "rust" else []
            item["blanket_impls"] = [f"{each.signature} ({each.place})" for each in blankets]
            has = {item["qualified"], *item["traits"], *(each["qualified"] for each in item["inherited"])}
            item["lacks"] = (
                [] if item["kind"] in ("trait", "interface") else sorted({e.qualified for e in others} - has)
            )
        return data

    return context.from_code(answer)


def _render_builders(data: Data, room: int) -> str:
    lines = []
    for item in data["items"]:
        lines.append(f"{title(item)} · {provenance(item)}")
        for role, methods in groupby(item["methods"], key=lambda method: method["role"]):
            lines += [
                f"{role.capitalize()}:",
                *(describe.with_summary(member_line(m, item), m) for m in methods),
            ]
        lines += [] if item["methods"] else ["  no method returns the type itself"]
    return data.get("missing") or fit(lines, room)


@operation(_render_builders, base_type=Param(required=True))
def get_builder_methods(context: Context, base_type: str) -> Data:
    """The starting, chainable and finishing methods of T and of its builder."""

    def answer(catalog: Catalog) -> Data:
        names = (base_type, f"{base_type}Builder", f"{base_type}.Builder")
        types = [each for name in names for each in catalog.find(name, Filter()) if each.kind in TYPE_KINDS]
        if not types:
            return look_up(catalog, base_type, Filter(), TYPE_KINDS)
        items = []
        for symbol in types:
            methods = [
                item_data(m, catalog) | {"role": role}
                for m in catalog.members(symbol)
                if (role := _role(m, symbol))
            ]
            methods.sort(key=lambda method: ("starting", "chainable", "finishing").index(method["role"]))
            items.append(item_data(symbol, catalog) | {"methods": methods})
        return {"items": items}

    return context.from_code(answer)


def _role(method: Symbol, holder: Symbol) -> str | None:
    returned = set(re.findall(r"\w+", method.type or " ".join(method.value[:1]) * (len(method.value) == 1)))
    if method.kind not in CALLABLE_KINDS:
        return None
    if method.kind == "constructor" or returned & {holder.name, "Self", "self", "static", "this"}:
        return "starting" if method.kind == "constructor" or "static" in method.traits else "chainable"
    if any(name.endswith("Builder") for name in returned):
        return "starting"
    is_finisher = re.match(r"(?i)build|finish|create|into_|done", method.name) is not None
    return "finishing" if is_finisher or holder.name.removesuffix("Builder") in returned else None


def _render_returns(data: Data, room: int) -> str:
    blocks = [
        f"{title(item)} · {provenance(item)}\n  {item['signature']}\n"
        f"  returns {item['type'] or '(no type declared)'}"
        + "".join(f"; {item[key]}" for key in ("receiver", "borrowing") if item[key])
        for item in data["items"]
    ]
    return data.get("missing") or fit(blocks, room, "methods", "qualify the name with its type")


@operation(_render_returns, method=Param(required=True))
def get_return_type_usage(context: Context, method: str) -> Data:
    """What the methods of a name return, how they take their receiver, and whether the result borrows."""

    def answer(catalog: Catalog) -> Data:
        found = [
            each for each in catalog.find(method, Filter()) if each.kind in CALLABLE_KINDS | {"property"}
        ]
        if not found:
            return look_up(catalog, method, Filter(), CALLABLE_KINDS)
        return {"items": [item_data(each, catalog) | _ownership(each) for each in found]}

    return context.from_code(answer)


def _ownership(method: Symbol) -> Data:
    receiver = "static" if "static" in method.traits else ""
    if method.file.family == "rust" and (
        taken := re.search(r"\((&(?:'\w+ )?)?(mut )?self\b", method.signature)
    ):
        receiver = "consumes self" if not taken[1] else "borrows self mutably" if taken[2] else "borrows self"
    elif method.file.family == "go" and (taken := re.match(r"func \(([^)]*)\)", method.signature)):
        receiver = "pointer receiver" if "*" in taken[1] else "value receiver"
    borrows = method.file.family in ("rust", "cpp") and re.search(r"&(?!'static)|'(?!static)\w", method.type)
    return {"receiver": receiver, "borrowing": "the result borrows" if borrows else ""}
