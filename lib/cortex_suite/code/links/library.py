"""What we know of the standard containers and wrappers: enough to follow our own types through them."""

from ...core.numbers import is_number
from .values import UNKNOWN, External, Value
from .written_types import ARRAY, FUNCTION, MAP, TUPLE


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They stand for what they hold, but for the few members of their own.
_TRANSPARENT = _names(
    "Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard unique_ptr shared_ptr "
    "optional Promise PromiseLike Awaited Awaitable Task ValueTask Readonly Partial Required NonNullable "
    "Pick Omit Nullable Final ClassVar Annotated"
)
_OWN_MEMBERS = _names("then catch finally get reset release ConfigureAwait GetAwaiter Wait Result Value")
_MAPS = _names(
    f"{MAP} dict Dict Mapping MutableMapping defaultdict OrderedDict Map HashMap TreeMap LinkedHashMap "
    "BTreeMap ConcurrentMap ConcurrentHashMap WeakMap Record unordered_map Dictionary IDictionary "
    "IReadOnlyDictionary ConcurrentDictionary array"
)
_COLLECTIONS = _MAPS | _names(
    f"{ARRAY} list List set Set tuple Tuple frozenset Sequence Iterable Iterator Generator Collection "
    "deque Deque Queue Stack Array ReadonlyArray ArrayList LinkedList ArrayDeque HashSet LinkedHashSet "
    "Stream Optional ThreadLocal AtomicReference Supplier Future IEnumerable IList ICollection "
    "IReadOnlyList IReadOnlyCollection Lazy Span ReadOnlySpan vector span Vec VecDeque BTreeSet Option "
    "Result Mutex RwLock RefCell Cell iterable"
)
_GIVE_ONE = _names(
    "get pop shift at find first last next peek poll element getFirst getLast orElse orElseThrow "
    "computeIfAbsent getOrDefault setdefault popleft front back top value Value Result First Last Single "
    "FirstOrDefault SingleOrDefault Peek Pop Dequeue get_mut pop_front pop_back first_mut last_mut unwrap "
    "expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut lock read write"
)
_GIVE_ONE_IN_RUST_UNWRAPPED = _names(
    "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut"
)
_GIVE_THE_SAME = _names(
    "iter iter_mut into_iter iterator stream filter slice copy clone cloned copied rev reverse sort "
    "sorted skip take as_ref as_mut as_deref as_slice to_vec drain ok ok_or ok_or_else map_err Where "
    "OrderBy ToList ToArray Skip Take ConfigureAwait"
)
_GIVE_THE_VALUES = _names("values Values values_mut into_values")

PRIMITIVES = _names(
    "str string String bytes char Character bool boolean Boolean int long short byte float double decimal "
    "number Integer Long Short Byte Float Double uint ulong size_t int8_t int16_t int32_t int64_t uint8_t "
    "uint16_t uint32_t uint64_t"
)
# Types that say nothing about a value.
ANYTHING = _names("Any any object Object unknown mixed dynamic auto var Function Callable callable")


def held(wrapper: External, member: str) -> Value | None:
    """What a wrapper passes this member on to, if it does."""
    passes_on = wrapper.name in _TRANSPARENT and wrapper.arguments and member not in _OWN_MEMBERS
    return wrapper.arguments[0] if passes_on else None


def element_of(container: External, family: str) -> Value:
    if inner := held(container, ""):
        return element_of(inner, family) if isinstance(inner, External) else UNKNOWN
    if container.name not in _COLLECTIONS or not container.arguments:
        return UNKNOWN
    if container.name in _MAPS:
        # Indexing a dict gives a value and looping over it a key, and the facts do not tell them apart.
        has_plain_keys = isinstance(container.arguments[0], External) or family != "python"
        return container.arguments[-1] if has_plain_keys else UNKNOWN
    is_mixed = container.name.lower() == "tuple" and len(set(container.arguments) - {UNKNOWN}) > 1
    return UNKNOWN if is_mixed else container.arguments[0]


def member_of(owner: External, name: str, family: str, *, is_called: bool) -> Value:
    """A member of something external, or with `is_called` what calling it gives."""
    if is_number(name):
        is_there = owner.name in (TUPLE, "tuple", "Tuple") and int(name) < len(owner.arguments)
        return owner.arguments[int(name)] if is_there else UNKNOWN
    if name in ("items", "entries") and owner.name in _MAPS:
        return External(ARRAY, (External(TUPLE, owner.arguments),))
    if owner.arguments and (owner.name in _COLLECTIONS or owner.name in _TRANSPARENT):
        if name in _GIVE_THE_SAME:
            return owner
        if name in _GIVE_THE_VALUES:
            return External(ARRAY, owner.arguments[-1:])
        if name in _GIVE_ONE:
            one = owner.arguments[-1 if owner.name in _MAPS else 0]
            is_optional = family == "rust" and name not in _GIVE_ONE_IN_RUST_UNWRAPPED
            return External("Option", (one,)) if is_optional else one
    if owner.name in PRIMITIVES and name not in ("parse", "into", "try_into"):
        is_a_limit = not (is_called or owner.is_instance)  # `Long.MAX_VALUE`
        return External(owner.name, is_instance=is_a_limit)
    if not is_called:
        # `os.path` is the library's, but `request.user` may well be ours.
        is_open = owner.arguments or (owner.is_instance and family in ("python", "javascript", "php", "ruby"))
        return UNKNOWN if is_open else External(name)
    if name == "new" and not (owner.name in _TRANSPARENT or owner.name in _COLLECTIONS):
        return owner
    return result_of(External(name), family)


def result_of(callee: External, family: str) -> Value:
    """A library's function may hand back one of our values; its class makes one of its own."""
    if callee.name == FUNCTION:
        return callee.arguments[-1] if callee.arguments else UNKNOWN
    if family == "go" and callee.name[:1].isupper():
        return External()  # to get our type back from another package takes an assertion, which is seen
    is_class = (
        callee.name[:1].isupper() and family not in ("go", "csharp") and callee.name not in ("Some", "Ok")
    )
    is_builtin = callee.name in PRIMITIVES or callee.name in _COLLECTIONS or callee.name == "open"
    return External(callee.name, is_instance=True) if is_class or is_builtin else UNKNOWN
