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
        misunderstanding misremembering misremembered hallucinated hallucinating invented inventing fabricated
        lied lying confusing confused conflating conflated contradicting contradicted contradict overlooked
        imagining imagined misrepresenting mistaking mistook""",
    "CHECK": """check checked try tried test tested verify verified measure measured benchmark benchmarked
        read look looked confirm confirmed run ran profile profiled attempt attempted open opened""",
    "GUESSING": "assuming guessing assume guess assumed guessed assumption speculating speculation hunch",
    "ABLE": "possible doable feasible supported achievable fixable solvable avoidable",
    "UNABLE": """impossible infeasible unfeasible unsupported unfixable unavoidable unsolvable unachievable
        impossibility imposible impossable incapable intractable unrealistic impractical untestable hopeless
        inevitable""",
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
        fix put bump raise convert document list mark translate draft generate extract replace switch keep
        skip handle sort ship commit push deploy build install migrate investigate debug summarise summarize
        leave carry continue mock paste pull reproduce audit lower explain throw return pick wrap split merge
        enable disable drop help review print display""",
}

# Each challenges a limit by itself.
OUTRIGHT_LIMIT = """
there must|has|have|got|gotta [got] [to] be a|some|another [*] WAY
there is got|gotta [to] be a|some|another WAY
there is always a|some|another WAY
surely ... WAY|ABLE|can|could|flag|setting|api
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
THAT is not|hardly UNABLE
not a hard|real|fundamental [*] LIMIT
^ of course WE can
THAT is|should [be] definitely|totally|perfectly|absolutely|certainly|clearly ABLE
clearly THAT is ABLE
THAT can definitely|absolutely|totally|certainly be done
i know|think|bet|reckon ... THAT is ABLE
i know|think|bet|reckon ... THAT can be done
THAT must|has [to] be ABLE
you [are] gave|giving|given up
before you give|giving up
before [you|we] declare|declaring|call|calling|rule|ruling|write|writing|say|saying ... UNABLE|out|off|not
you [are] ruled|dismissed|dismissing|ruling|wrote ... quickly|fast|early|soon|easily
UNABLE is|seems [like] a strong|big|stretch
can not or will|do not
UNABLE or [just|merely] hard|difficult|annoying|inconvenient|tedious|awkward|slow|undocumented
i ... not ... accept ... LIMIT|best|fastest|no
what [is] [specifically] stops|prevents|blocks|stopping|preventing|blocking us|you
if ... can ... so can we|you
why can not we|you $
no way ... is the [*] LIMIT|best|fastest|only
why would we|you|it be stuck|limited|capped
you wrote off
before we accept
so THAT is ABLE
THAT can not be that
not think THAT is a hard|real|fundamental LIMIT
how BE THAT UNABLE
why would not THAT be ABLE
so there must|has|should [to] be
there must be a|an|some api|flag|option|setting|hook
the idea|notion|assumption that we|it|you ... not|only
not out of reach
no reason ... can not
not write|rule it|this|that off|out
is not the LIMIT
LIMIT of ... or of
you are too quick
you ruled|wrote out|off ... without
"""

# The agent is told that it is wrong.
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
DO not add up to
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
your [*] CLAIM ... not [be] hold|add|match|make|RIGHT
your [*] CHANGE DO not
your [*] CHANGE broke
you [have] broke|broken
earlier you SAID ... now
^ no|nope|nah [,] it|they|you|there AUX [not] $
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
where did you get
citation needed
AUX you ... or [are|did|is] [you|that|it] [a|an] GUESSING
you sure|certain|positive about|that|the|it|this|there|we|those|they|of
you sure|certain|positive $
you sure|certain|positive !you ... ?
^ [the] other way round|around $
not ... like|as you SAID|think|suggested
i doubt that|it|this|the|those
your own SOURCE|benchmark|numbers|words|summary
you are handwaving|hand-waving|deflecting|bluffing|gaslighting
THAT BE made up
i do not think your
your ... DO not match
you BE reading|checking|editing|blaming|quoting the wrong
where does it say
i do not see how
that is the wrong
you never [*] CHECK|fixed|added|changed|updated
you DO not CHECK
your [*] CHANGE did break|cause|change
that|this CLAIM ... WRONG|off|outdated|date
that|this CLAIM makes no sense
"""

# Disbelief, or a demand for evidence.
DOUBT = """
i do not believe|accept
not convinced|buying|persuaded|sold
i am sceptical|skeptical|doubtful|suspicious|unconvinced
hard [time] [to] believe|believing
^ since when
according to who|whom|what
^ prove it|that|me|to
what makes|made you think|say|so|believe|conclude
what|where is your|the evidence|source|proof|basis
what are you basing
based on what
you sure|certain
did|have you actually|even|really|ever CHECK
or [is] [that|it] [a|an] GUESSING
you are GUESSING
you [have] never CHECK
you did|have not CHECK
without trying|checking|testing|measuring|looking
sounds|smells|feels|looks|seems like a|an GUESSING|excuse|cop-out|stretch
i [want|would] [like] [to] challenge|question|dispute
at face value
stop|not tell|telling me
stop saying|claiming|insisting
^ no way !$
look|think|check|read|count [it|that] again|harder|deeper $
^ recheck|re-check|reread|re-read|reconsider|re-examine
seems|sounds|feels [too] off|wrong|unlikely|arbitrary|pessimistic|suspicious|outdated|defeatist
supposedly|alleged|allegedly|so-called|self-imposed
^ [*] UNABLE ?
^ [*] not ABLE ?
before telling|saying|claiming|concluding|assuming|declaring
look|think|check|read again|harder before|rather|please|and
what|which ... were you looking
actually CHECK it
^ are we sure|certain
who decided
too quick|hasty
do not say|accept
read ... again $
does|is|can|did it though|really ?
according to you
or [did] you GUESSING
"""

# Such words are as often a plain question or an exclamation.
MILD_DOUBT = """
^ who says|said
how do you know
^ really ?
^ come on
^ what do you mean
try harder
push|pushing back
from memory
^ «quotation» ?
i do not think so
i do not see why
i doubt
who told you
"""

# The agent's own words or work are the subject.
ATTRIBUTION = """
you [are|have|had|keep|kept|were] SAID
you [are|keep] called|calling|wrote|marked|treating it|that|this|the|«quotation»
like|what you think|thought|wrote
your [*] CLAIM
your|that «quotation»
you missed|forgot|ignored|skipped
you must have
you DO|have not !need|have|want|mind|know
you never
i [have] told you
your * says|said|claims|states
what|as|like you pasted|posted|showed|described|quoted
you gave|listed|quoted|counted
"""

# Any other mention of the agent that is no request, permission or question about its work.
ADDRESS = """
you !can|could|will|would|should|may|might|need|want|please|do|get|think|know|pick|like|WORK|$
your !call|choice|plan|help|pick|own
"""

# The truth of something is in question.
SCRUTINY = """
really|actually|truly|genuinely|seriously|surely|definitely|hardly|clearly|obviously !$|WORK|nice|good
really ?
true|sure|certain|believe|doubt|convinced|amazed|surprised
assume|assumed|assuming|assumption|guess|guessing|decided|decide|declared|claim|claims|treating|accept
evidence|proof|measured|tried|tested|verified
premature|outdated|arbitrary|excuse|myth|pessimistic
out of date
seem|seems|sound|sounds|feels
i [do] [not] think
makes no sense
"""

QUESTION = """
why|who
^ BE|DO|have|has|can not
?
"""

# An opening that pushes back.
OBJECTION = """
^ no $
^ nope|nah
^ no no|it|that|you|the|we|they|i|there|this|its
^ huh|what|eh|wat|sorry ?
^ hang|hold on
^ sorry|yes|yeah [,] but
^ not quite|really|so
i am afraid
"""

# A question that the user goes on to answer.
RHETORICAL = """
«answered»
"""

# How a reply starts, as against a new task.
REACTION = """
^ um|uh|er|erm|hmm|hm|wait|actually|except
^ that|those is|are|was|were|does|did|do|can !all|fine|it|enough|great|good
"""

DENIAL = """
is|are|was|were|does|did|has|have not !a|necessary|needed|urgent|important|bad|matter|need|sure|have|in|yet
is|are|was|were not a|in !problem|priority|big|scope|hurry|rush
we|they do not !need|want|have|care
never
there is|are|was no
no such
nothing
do not match
"""

# A flat contradiction of something that went before.
CONTRADICTION = """
^ that is not !necessary|needed|urgent|important|bad|a|in|too|my|what
^ that|this is not a !problem|priority|big|blocker|bad|must|requirement
^ it is|was not the
is|was not the [real|actual|root] CAUSE
it is|was not a * CAUSE
^ that does|did not !matter|need|have|work|bother
^ that is outdated|stale|old|obsolete
^ it|they AUX not $
^ it|they does|did|do !not|$
does|did take|have|exist|use|check|return|work|run|call|support
^ it does|did $
is|are|was|does|did not !in|yet|need|have|matter ... , it|they
is|are|was|were|returns|takes|uses|says|means * ... , not
emphatically
i just ran|checked|tried|tested|looked|reran
i checked $
not «quotation»
so it was|is not
^ still broken|failing|fails|crashes|crashing|red|there|happening|wrong
how is that|this * ?
we do not use|have ... anywhere
^ [no|nope|nah] [,] the|it|that|they * ... , not
that|this|those [*] DO not exist
that is a different|another
different from|to what you
^ no|nope|nah , it|they|that !is|was|can|should|will|would|does|looks|works
that is the old|other|previous
i do not think the * is|was
"""

CONTRAST = """
but|yet|however|though|whereas|otherwise|despite
still
same error|place|failure|crash|problem|result
other way round|around
the opposite
"""

# The user has looked for themselves.
EVIDENCE = """
i [have] checked|ran|tested|looked|verified|measured|tried|counted|confirmed|reran|grepped|opened
i am looking|seeing|staring
i can see
SOURCE [*] [*] [*] SHOWS
right there
i am fairly|pretty|quite|positive|certain
i know
afaik|iirc
look at
i have run|seen|read
i disabled|removed|reverted|bisected|watched
same ... happens|fails
"""

# Somebody has done it.
COUNTEREXAMPLE = """
* does|did|do|manages|managed [exactly] it|this|that
OTHERS ... MANAGE|run|runs|ship|ships|work|works|support|supports|have|has
i|we have [*] seen|done|built|used
just fine
all the time
so how|why
how come|can
used to
was ABLE|lifted|fixed|removed|raised
has an example
but [*] [*] [*] [*] MANAGE|takes|works|runs|opens|has|supports
does|do have|support|allow|let
lets|allows you|us
we upgraded|updated
that is a|just setting|default|config|flag
exist|exists $
i|we have seen|watched
supports|has it|them|that|this
you can|have ... ago|earlier|before|yesterday
you|we can do that|this|it
ourselves
our own
got it|this|that working
already did|does
i can * it|this|that
you * it|this|that ... earlier|ago|before|yesterday|today
is a thing
has|have existed
have seen * do
we were doing|getting
"""

# Questions that test a limit.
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
is not it ?
i do not think
i am not [so] sure
i am pretty|fairly sure
double check
double-check|recheck|revisit
show me
is only|just|merely a|an|the|because|our
only applies|apply|affects|for
retest|re-test|remeasure
before the|we upgrade|upgraded|update|migration
or just|only|merely|simply
^ why BE|would
"""

# A claim that something cannot be done, or that it can.
LIMIT_MENTION = """
UNABLE
not [be] ABLE
can|could not !be|find|see|reproduce|believe|remember|tell|$
can|could not $
can|could not be !RIGHT|the|it|serious|null|empty|negative
no [*] WAY !$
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
workaround
unparseable|irrecoverable
would have|need to rewrite|rebuild|migrate|replace
would not work
minimum
bound|limited|constrained by
you|we can definitely|absolutely|totally|certainly
too large|big|slow|expensive|complex|hard|old to
off limits
as fixed|given|immovable
has|have no * build|support|mode|version|port|way|access
can only
only allows|supports|permits
nobody|nothing can
lets us have
no library|package|tool
"""

# Work is asked for, or a plain fact.
REQUEST = """
^ [please|now|then|so] WORK
can|could|would you [please] WORK
let's|lets !not
go ahead
should say|read|show|be|return
thanks|thank
^ what is the|a
^ what are the
^ how do|can i|we
^ why can not i
^ is it possible|worth
go for it
^ [so] [then] do it|that
^ is there a|an|any
^ which of
you SAID [earlier] you would|will
^ if not|so
"""

# The user agrees, or corrects themselves.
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
i typed|forgot
sorry [,] i
i should have
looks|is good|great|fine|lovely
that is all for
that is fine|ok|okay
"""

# Before a cue in its sentence, these make it a supposition or somebody else's words.
DISTANCING = """
^ if|when|whenever|suppose
unless|whether
me|know|check|see|ask if
should say|read|show|be
customer|customers|user|users|client|he|she|they|manager|boss|reviewer [BE] says|say|saying|said|asks|thinks
message|prompt|dialog|modal|popup|toast|label
that|which says|reads|asks
"""
