"""Which names in code are somebody's own, and which mean nothing."""

# Keywords and the names that most programs use, in the form that `plain` gives. Sharing one of
# these with an entry is no evidence, however few entries the store holds.
COMMON_NAMES = frozenset(
    """abstract add all and any append apply arg args array as assert async auto await base bool boolean break
    byte call case catch char class clone close cls code config const context continue count create ctx data
    date def default defer del delete dict do double each elif else end enum err error except export extends
    false file filter final finally find first float fmt fn for format from func function get go id if impl
    import in index info init int interface is item items iter join key keys kwargs lambda len length let line
    list log logger long loop map match max message min mod module mut name new next nil none not null number
    obj object of ok open option options or out override package params parse pass path print private
    protected pub public push put raise range read ref remove req request require res response result return
    run self set size some sort split start state static status str string struct super switch test text the
    then this throw time to trait true try type undefined unless unwrap update url use user using val value
    values var vec void when where while with write yield
    addeventlistener arraylist assertequal assertequals classname endswith foreach getattr hasattr hashmap
    indexof instanceof isempty isinstance onchange onclick settimeout startswith tolist tolowercase tostring
    typeof useeffect usememo useref usestate valueof writeline""".split()  # noqa: SIM905
)


def plain(name: str) -> str:
    """One spelling for `shelf_price`, `shelfPrice` and `ShelfPrice`."""
    return name.replace("_", "").lower()


def folded(name: str) -> str:
    """As `plain`, and with no hyphens: packages and binding generators respell names with those too."""
    return plain(name).replace("-", "")


def is_name(token: str) -> bool:
    return len(token) > 1 and (token[0].isalpha() or token[0] == "_")


def is_compound(name: str) -> bool:
    """Made of several words, so that it is somebody's identifier rather than English."""
    is_one_word = len(name) == 1 or name[1:].islower() or name[1:].isdigit() or name.isupper()
    return "_" in name.strip("_") or not is_one_word
