"""The phrases by which a challenge is known. `phrases.py` says how to read and write them, and
`challenges.py` what each table is worth."""

CLASSES = {
    "THAT": "that this it those these",
    "BE": "is are was were am be been",
    "DO": "do does did",
    "AUX": "is are was were do does did has have had can could will would",
    "WE": "we you i it they",
    "WRONG": """wrong incorrect false untrue inaccurate mistaken nonsense rubbish bullshit bs backwards
        misleading bogus""",
    "RIGHT": "right correct true accurate",
    "SAID": """said claimed told say claim saying claiming telling stated insisted insist insisting reported
        promised concluded declared assured blaming blamed blame describing described asserted""",
    "CLAIM": """claim claims analysis diagnosis explanation summary assumption conclusion reasoning theory
        answer statement reading description understanding math maths numbers count figure figures estimate
        premise assessment interpretation calculation logic account report hypothesis arithmetic""",
    "CHANGE": "fix change changes patch edit refactor commit version solution",
    "BLUNDERED": """misread misunderstood misinterpreted misdiagnosed misquoted miscounted misreading
        misunderstanding misremembering misremembered hallucinated hallucinating invented inventing
        fabricated lied lying confusing confused conflating conflated contradicting contradicted contradict
        overlooked imagining imagined misrepresenting mistaking mistook""",
    "CHECK": """check checked try tried test tested verify verified measure measured benchmark benchmarked
        read look looked confirm confirmed run ran profile profiled attempt attempted open opened""",
    "GUESSING": "assuming guessing assume guess assumed guessed assumption speculating speculation hunch",
    "ABLE": "possible doable feasible supported achievable fixable solvable avoidable",
    "UNABLE": """impossible infeasible unfeasible unsupported unfixable unavoidable unsolvable unachievable
        impossibility incapable intractable unrealistic impractical untestable hopeless inevitable""",
    "LIMIT": """limit limits limitation limitations constraint constraints ceiling cap restriction blocker
        wall floor maximum max quota""",
    "WAY": "way ways workaround workarounds trick option options alternative hack",
    "OTHERS": """other others people everyone everybody competitor competitors competitor's plenty lots
        someone somebody colleague another every""",
    "MANAGE": "do does did manage manages managed doing done solved pull pulled handle handles",
    "SOURCE": """docs doc documentation changelog readme manual spec diff log logs output trace traceback
        error blame history schema source code plan profiler ci rfc page test tests file""",
    "SHOWS": "say says said show shows showed list lists mention mentions state states disagrees",
    "CAUSE": "cause problem issue reason bug case culprit bottleneck",
    "WORK": """add write make create implement rename remove delete update set use change move refactor show
        put bump raise convert document list mark translate draft generate extract replace switch keep skip
        handle sort ship commit push deploy build install migrate investigate debug summarise summarize
        explain throw return pick leave wrap split merge enable disable drop help review print display""",
}

OUTRIGHT_LIMIT = """
there must|has|have|got|gotta [got] [to] be a|some|another [*] WAY
there is got|gotta [to] be a|some|another WAY
there is always a|some|another WAY
surely ... WAY|ABLE|can|could
BE there really|truly|seriously|honestly|genuinely no|nothing
^ BE ... really|truly|actually|genuinely|definitely [a|an|the] [hard|real] UNABLE|LIMIT|blocked|stuck
^ BE ... really|truly|actually|genuinely not ABLE
^ BE ... really|truly|actually the best|fastest|most|only|lowest|smallest
^ BE ... hard|real|fundamental|actual|genuine|true [*] LIMIT ... or
^ BE ... LIMIT ... or ... just|only|merely|default|our|you
law|laws of physics|nature
can WE really not
why [AUX] THAT [be] UNABLE
what makes ... UNABLE
^ THAT is not UNABLE
THAT is not a hard|real|fundamental [*] LIMIT
^ of course WE can
THAT is|should [be] definitely|totally|perfectly|absolutely|certainly|clearly ABLE
clearly THAT is ABLE
THAT can definitely|absolutely|totally|certainly be done
i know|think|bet|reckon ... THAT is ABLE
i know|think|bet|reckon ... THAT can be done
THAT must|has [to] be ABLE
you [are] gave|giving up
before you give|giving up
before [you|we] declare|declaring|call|calling|rule|ruling|write|writing|say|saying ... UNABLE|out|off|not
you [are] ruled|dismissed|dismissing|ruling|wrote ... quickly|fast|early|soon|easily
UNABLE is|seems [like] a strong|big|stretch
can not or will|do not
UNABLE or [just|merely] hard|difficult|annoying|inconvenient|tedious|awkward|slow|undocumented
i ... not ... accept ... LIMIT|best|fastest|no
if ... can ... so can we|you
why can not we|you $
"""

OUTRIGHT_DISPUTE = """
you BE WRONG
you BE not RIGHT
you [have|are] BLUNDERED
you [have] got|have|get ... WRONG|reversed|swapped|mixed|flipped|upside|inverted
you [have|are] made|making THAT|things|stuff|* up
you [have|are] mixed|mixing ... up
you [*] [*] [*] [at] the wrong
you BE looking at the|an|a old|stale|outdated|different
THAT BE [factually] WRONG
THAT BE not RIGHT
THAT can not be RIGHT
THAT DO not sound|seem|look RIGHT
THAT DO not add up
i do not think|believe THAT is|was RIGHT|what|how|why
i do not think|believe THAT is the [real|actual|root] CAUSE
i do not think you BE RIGHT
^ that|this BE not what|how|why
^ THAT BE not the [real|actual|root] CAUSE
^ THAT BE a lie|hallucination|myth|misreading|misunderstanding|fabrication
^ THAT is the opposite
contradicts that|you|your|what
^ WRONG $
^ wrong * $
^ not RIGHT $
i disagree
i do not agree
i beg to differ
your [*] CLAIM ... BE WRONG|off|flawed
your [*] CLAIM ... not hold|add|match|make|RIGHT
your [*] CHANGE DO not
your [*] CHANGE broke
you [have] broke|broken
earlier you SAID ... now
^ no|nope|nah [,] THAT|they|you|there AUX [not] $
you did touch|change|modify|delete|remove|edit|break|say
you did|have not actually|really
contrary to what you
despite what you
whatever you say
i never said|asked|told
that is not what i said|asked|meant
i do not buy
i refuse to believe|accept
says who
^ who says|said ... not
where did you get that|this|the
citation needed
AUX you ... or [are|did|is] [you|that|it] [a|an] GUESSING
are you sure|certain|positive !you
"""

DOUBT = """
i do not believe|accept
not convinced|buying|persuaded|sold
i doubt
i am sceptical|skeptical|doubtful|suspicious|unconvinced
hard [time] [to] believe|believing
^ who says|said
^ since when
according to who|whom|what
^ prove it|that|me
what makes|made you think|say|so|believe|conclude
what|where is your|the evidence|source|proof|basis
what are you basing
based on what
you sure|certain
how do you know
did|have you actually|even|really|ever CHECK
or [is] [that|it] [a|an] GUESSING
you are GUESSING
you [have] never CHECK
you did|have not CHECK
without trying|checking|testing|measuring|looking
sounds|smells|feels|looks|seems like a|an GUESSING|excuse|cop-out|stretch
push|pushing back
i [want|would] [like] [to] challenge|question|dispute
from memory
at face value
i do not think so
stop|not tell|telling me
stop saying|claiming|insisting
^ really ?
^ come on
^ no way
^ what do you mean
try harder
look|think|check|read|count [it|that] again|harder $
^ recheck|re-check|reread|re-read|reconsider|re-examine
seems|sounds|feels [too] off|wrong|unlikely|arbitrary|pessimistic|suspicious|outdated|defeatist
supposedly|alleged|allegedly|so-called|self-imposed
^ [*] UNABLE ?
^ [*] not ABLE ?
"""

# The agent's own words or work are the subject.
ATTRIBUTION = """
you [are|have|had|keep|kept|were] SAID
you [are] called|calling|wrote|marked it|that|this
like|what you think|thought|wrote
your [*] CLAIM
your|that «quotation»
you missed|forgot|ignored|skipped|must
you DO|have not !need|have|want|mind|know
you never
i [have] told you
"""

OBJECTION = """
^ no|nope|nah $
^ no no|it|that|you|the|we|they|i
^ huh|what|eh|wat|sorry ?
^ um|uh|er|erm|hmm|hm|wait|actually|except
^ hang|hold on
^ sorry|yes|yeah [,] but
^ not quite|really|so
i am afraid
"""

DENIAL = """
is|are|was|were|does|did|has|have not !a|necessary|needed|urgent|important|bad|matter|need|sure|have|in|yet
is|are|was|were not a|in !problem|priority|big|scope|hurry|rush
we|they do not !need|want|have|care
never
there is|are|was no
no such
nothing
"""

# A flat contradiction of something that went before.
CONTRADICTION = """
^ that is not !necessary|needed|urgent|important|bad|a|in|too|my|what
^ that|this|it is not a !problem|priority|big|blocker|bad|must|requirement
^ that does|did not !matter|need|have|work|bother
^ that is outdated|stale|old|obsolete
^ it|they AUX not $
^ it|they does|did|do !not|$
^ it does|did $
not ... , it|they is|are|was
is|are|was|were|returns|takes|uses|says|means ... , not
emphatically
"""

CONTRAST = """
but|yet|however|though|whereas|otherwise|despite
is|are|it|they still
same error|place|failure|crash|problem|result
other way round|around
the opposite
"""

EVIDENCE = """
i [have] checked|ran|tested|looked|verified|measured|tried|counted|confirmed|reran|grepped|opened
i am looking|seeing|staring
i can see
SOURCE [*] [*] [*] SHOWS
look at line|the|it
right there
i am fairly|pretty|quite|positive|certain
i know
afaik|iirc
"""

# These count only beside a mention of a limit.
COUNTEREXAMPLE = """
MANAGE it|this|that !$|for|now
* does|did|manages|managed it|this|that
OTHERS ... MANAGE|run|runs|ship|ships|work|works|support|supports|have|has
i|we have [*] seen|done|built|used
just fine
fine $
all the time
so how|why
how come|can
used to
was ABLE|lifted|fixed|removed|raised
has an example
"""

PROBE = """
really|truly|actually|genuinely|seriously|surely ... ?
^ why [not] ?
what [specifically] stops|prevents|blocks
what would ... take|true
where ... come|coming from
coming|come from ... or
still apply|applies|true|hold|holds|the
did|have you CHECK
has anyone
i bet|suspect|reckon|thought
i do not think
i am not [so] sure
i am pretty|fairly sure
double check
double-check|recheck|revisit|retest|re-test
show me
is only|just|merely a|an|the|because|our
"""

# A claim that something cannot be done, or that it can.
LIMIT_MENTION = """
UNABLE
not [be] ABLE
can|could not !be|find|see|reproduce|believe|remember|tell|$
can|could not $
can|could not be !RIGHT|the|it|serious|null|empty|negative
no [other|*] WAY
no [*] [*] api|support|hook|setting|mode
not support|supports|allow|allows|permit|expose|let|scale|fit
LIMIT
fundamental|fundamentally|inherent|inherently
as fast|good|small|low|far|quick as it|we|this gets|can|goes|will
best|most|fastest we|you|it can
only WAY|choice
dead end
out of [the] question|reach
off the table
stuck with|at
live with
ruled [it|that|this] out
will never|not work
blocked|blocks|prevents|forbids
need|needs|require|requires|take|takes|have|has [a|to] [full|complete|total] rewrite
maxes|tops|capped|maxed out|at
"""

REQUEST = """
^ [please|now|then] WORK
can|could|would you [please] WORK
let's|lets !not
go ahead
should say|read|show|be|return
thanks|thank
"""

CONCESSION = """
you BE right
i BE wrong|mistaken
my bad|mistake|fault|error|own
i misread|misspoke|misunderstood|misremembered
i stand corrected
fair enough
good catch|point
never mind
as you said
makes sense
"""

# Before a cue in its sentence, these make it a supposition or somebody else's words.
DISTANCING = """if unless whether when whenever suppose should says saying asks asking prints displays reads
    message prompt dialog modal popup toast label"""
