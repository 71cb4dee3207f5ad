"""What search knows of English. A small store cannot tell a common word from a rare one; this can."""

from ...core import words


def _stems(text: str) -> frozenset[str]:
    return frozenset(words.terms(text))


_IRREGULAR = """
    become became, begin began begun, bind bound, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, deal dealt, draw drew drawn,
    drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, fly flew flown, foot feet, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go goes going went gone, grow grew grown, hang hung,
    hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known, lead led, learn learnt,
    lose lost, make made, man men, matrix matrices, mean meant, meet met, mouse mice,
    override overrode overridden, overwrite overwrote overwritten, pay paid, person people, rebuild rebuilt,
    rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold,
    send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent,
    stand stood, steal stole stolen, stick stuck, swim swam swum, take took taken, teach taught, tell told,
    think thought, throw threw thrown, understand understood, use used using, wake woke woken, wear wore worn,
    win won, woman women, write wrote written"""

# The forms of a word that no stemmer brings together, by the stem of each.
FORMS = {stem: family for family in map(_stems, _IRREGULAR.split(",")) for stem in family}

# Words that frame a request and name no subject.
FRAMING = _stems("""
    able across actually add against allow almost along already although always among another anyone anything
    around ask away become begin better bring cannot certain change come consider create done either else
    enough ensure especially etc even ever every everything explain find fix get give go good handle happen
    help however implement improve instead issue keep kind know less let like likely look lot make many may
    maybe mean mention might much must need never new nothing now often one per perhaps please problem put
    quite rather really recall regarding remember say see seem several shall show since someone something
    sometimes sort still stuff sure take tell thing think though together toward try two type unless upon use
    various via want way well whatever whether whole whose within without work yet""")

# Words of any conversation or any program. Two texts share one of them by chance.
EVERYDAY = _stems("""
    accept access action amount answer app apply area back bad base best big bit block body book bottom break
    bug build call case cause check choose class clean clear close code company complete compute configure
    contain control copy correct count current cut data date day deep default detail different direct display
    down draw drop early easy edit empty end entry error event example fact fail fall false far fast feature
    feel few field file fill final fine first follow form free front full function general generate great
    group grow half hand hard head hear high hold home hour idea ignore important include information input
    inside item job key large last late later lead learn leave left level life line list little live load
    local long lose low main manage match matter message method minute miss mode module month morning move
    name near next night normal note number object off old open option order output outside page part pass
    past people pick place plan play point possible present process program project provide public question
    quick raw reach read ready real reason receive recent record reduce remove replace report request require
    result return right room rule run save search second send server service set share short side simple
    single site size slow small source special split standard start state stay step stop store string support
    system table talk task team test text three time today top total true turn unit update user value version
    view wait walk watch week word world write wrong year""")

# A question about causes or consequences is often answered one link away from its words.
ASKS_FOR_LINKS = _stems("why impact affect depend dependency flow consequence related")
ASKS_FOR_OVERVIEW = _stems("architecture architectural overview")
# With a date and nothing else, these ask for all that was recorded then.
ABOUT_THE_PAST = _stems(
    "decide decided discuss entry learn learnt made note record said save session talk went"
)
