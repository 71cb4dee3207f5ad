"""The phrases by which a challenge is known. `phrases.py` says how to read and write them."""

CLASSES = {
    "THAT": "that this it those these which",
    "BE": "is are was were am be been",
    "DO": "do does did",
    "AUX": "is are was were do does did has have had can could will would should",
    "WE": "we you i it they",
    "WRONG": """wrong incorrect false untrue inaccurate mistaken nonsense rubbish bullshit bs backwards
        misleading bogus""",
    "RIGHT": "right correct true accurate",
    "SAID": """said claimed told say claim saying claiming telling stated insisted insist insisting wrote
        reported promised concluded declared called calling marked assured""",
    "CLAIM": """claim analysis diagnosis explanation summary assumption conclusion reasoning theory answer
        statement reading description understanding math maths numbers count figure figures estimate premise
        assessment interpretation calculation logic""",
    "BLUNDERED": """misread misunderstood misinterpreted misdiagnosed misquoted miscounted misreading
        misunderstanding misremembering misremembered hallucinated hallucinating invented inventing fabricated
        lied lying confusing confused conflating conflated contradicting contradicted contradict overlooked""",
    "CHECK": """check checked try tried test tested verify verified measure measured benchmark benchmarked
        read look looked confirm confirmed run ran profile profiled attempt attempted""",
    "GUESSING": "assuming guessing assume guess assumed guessed assumption speculating speculation hunch",
    "ABLE": "possible doable feasible supported achievable fixable solvable avoidable",
    "UNABLE": """impossible infeasible unfeasible unsupported unfixable unavoidable unsolvable unachievable
        impossibility unable incapable undoable intractable""",
    "LIMIT": """limit limits limitation limitations constraint constraints ceiling cap restriction blocker
        wall floor maximum max""",
    "OTHERS": """other others people everyone everybody competitor competitors competitor's plenty lots
        someone somebody colleague another""",
    "MANAGE": "do does did manage manages managed doing done solved pull pulled handle handles got",
}

# Each is a challenge of a limit by itself.
LIMIT = """
who|what says|said ... can|could not
there must|has|have|got [got] [to] be a|some|another [other|better] way|workaround|trick
there is got|gotta [to] be a|some|another way|workaround
surely there is|are|must ... way|ways|workaround|option|flag|api|setting|trick
surely WE can|could
surely THAT is ABLE
BE there really|truly|seriously|honestly|genuinely no|nothing
really|truly|seriously no [other] way|workaround|option ... ?
^ BE ... really|truly|actually|genuinely|definitely [a|an|the] [hard|real] UNABLE|LIMIT
^ BE ... really|truly|actually|genuinely not ABLE
^ BE ... really|truly|actually the best|fastest|most|only|lowest|smallest
^ BE ... a hard|real|fundamental|actual|genuine|true [*] LIMIT ... or
^ BE ... LIMIT ... or [is] [it|that] just|only|merely
LIMIT ... or [just] [a|the|our] [*] default
can WE really not
WE really can not ... ?
why can not WE !just ... SAID
why [AUX] [*] [*] [be] UNABLE
^ THAT is not UNABLE
^ THAT is not a [hard|real|fundamental] [*] LIMIT
^ of course WE can
^ yes WE can $
^ THAT is|should [be] definitely|totally|perfectly|absolutely|certainly|clearly ABLE
^ THAT can definitely|absolutely|totally|certainly be done
i know [for] [a] [fact] [that] THAT is ABLE
i know [for] [a] [fact] [that] THAT can be done
THAT must|has [to] be ABLE
you gave|give|giving up
you are giving up
do not give up
before you give|giving up
before [you] declare|declaring|call|calling|rule|ruling|write|writing ... UNABLE|out|off
you ruled|rule|dismissed|wrote ... too quickly|fast|early|soon|easily
stop telling|saying ... can not
stop telling|saying ... UNABLE
do not tell me ... can not
do not tell me ... UNABLE
^ [*] UNABLE ?
^ [*] not ABLE ?
can not or will not
can not or do not
UNABLE or [just] hard|difficult|annoying|inconvenient|tedious|awkward|slow|undocumented
i do|will not accept ... as|is ... LIMIT|best|fastest|answer
if OTHERS|they|* can ... so can we|you
if [*] [*] [*] can ... why can not we|you
why can not we|you $
"""

# Someone has done it. Beside a mention of a limit, that challenges the limit.
COUNTEREXAMPLE = """
OTHERS [*] [*] [*] MANAGE it|this|that
i|we have [*] seen|done it|this|that
i have seen
i|we did it|this|that ... before|last|previous|old|at|in
MANAGE it|this|that [just] fine
MANAGE it|this|that all the time
MANAGE exactly this|that
manage|manages|managed it|this|that|to
so how AUX|come
how come
docs|documentation|changelog|readme|manual|spec say|says|show|shows|list|lists|mention|mentions|has|have
used to work
"""

# Doubt of something that the agent said. It challenges a limit if the prompt mentions one.
DOUBT = """
i do not buy|believe
i am not convinced|buying|persuaded|sold
^ not convinced|buying
i doubt
i am sceptical|skeptical|doubtful|suspicious|unconvinced
i refuse to believe|accept
hard [time] [to] believe|believing
i do not accept
^ who says|said
^ says who
^ since when
^ according to who|whom|what
^ prove it|that|me
what makes|made you think|say|so|believe|conclude
where did you get|read|see that|this
what|where is your|the evidence|source|proof|basis
what are you basing
^ based on what
citation needed
are you sure|certain|positive
^ you sure
how do you know
did|have you actually|even|really CHECK
did|have you ... or [are|did|is] [you|that|it] [a|an] GUESSING
you are GUESSING
you [have] never CHECK
you did|have not [even] CHECK
without [even] trying|checking|testing|measuring|looking
sounds|smells|feels|looks like a|an GUESSING|excuse|cop-out
i [would] [like|want] [to] push|pushing back
i challenge|question|dispute
"""

# Too mild to be a dispute, but a challenge when the prompt mentions a limit.
MILD_DOUBT = """
you [*] SAID
you keep SAID
^ really ?
really ... ?
surely
^ come on
^ what do you mean
i bet|suspect|reckon
i do not think
i am not [so] sure
i am sure
did|have you CHECK
try harder|again
look|think|check again|harder
double check
double-check|recheck|re-check|reconsider|revisit|re-examine|retest|re-test
show me [the] [*] error|evidence|proof|benchmark|numbers|measurement|docs|where|why
is THAT true|still
seems|sounds|feels [too] off|odd|wrong|unlikely|arbitrary|pessimistic|suspicious|outdated|defeatist
supposed|supposedly|alleged|allegedly|so-called
"""

# A claim that something cannot be done. Alone, it is no challenge.
LIMIT_MENTION = """
UNABLE
not [be] ABLE
can|could not !be|find|see|reproduce|believe|remember|tell|have
can|could not be !RIGHT|the|it|serious|null|empty
no [other] way|workaround !that|this|it|$
no [*] [*] api|support|option|hook|setting|alternative
not support|supports|allow|allows|permit|expose|let
hard|fundamental|real|inherent|platform|technical|physical|hardware|browser [*] LIMIT
limitation|limitations|ceiling|blocker
the|a LIMIT $
as fast|good|small|low|far|quick as it|we|this gets|can|goes|will
best|most|fastest we|you|it can
only way|option|choice
dead end
out of the question
off the table
stuck with|at
live with
ruled [it|that|this] out
not|never [going] [to] be done
will never work
need|needs|require|requires|take|takes a [full|complete|total] rewrite
maxes|tops|capped|maxed out|at
"""

# Each is a dispute by itself, unless the prompt challenges a limit.
DISPUTE = """
you BE WRONG
you BE not RIGHT
you [have|are] BLUNDERED
you [have] got|have|get ... WRONG|reversed|swapped|mixed|flipped
you [have|are] made|making THAT|things|stuff|* up
you [have|are] mixed|mixing ... up
you [*] [*] [at] the wrong
^ THAT BE [factually] WRONG
^ THAT BE not RIGHT
^ THAT can not be RIGHT
^ THAT DO not sound|seem|look RIGHT
i think THAT is WRONG
i do not think THAT is|was RIGHT|it|what|how|why
i do not think THAT is the [real|actual|root] cause|problem|issue|reason|bug|case
i do not think you BE RIGHT
i do not think so
^ THAT BE not what|how|why|where
^ THAT BE not the [real|actual|root] cause|problem|issue|reason|bug|case|culprit
^ THAT BE a lie|hallucination|myth
THAT contradicts
THAT is the opposite
other way round|around $
^ WRONG $
^ wrong file|function|branch|table|line|one|answer|method|module|class|service|column|endpoint|place
^ not RIGHT $
i disagree
i do not agree
i beg to differ
your [*] CLAIM ... BE WRONG|off|flawed
your [*] CLAIM ... not hold|add|match|make|RIGHT
your [*] fix|change|patch|edit did|does not
your [*] fix|change|patch|edit broke
you [have] broke|broken
you [*] SAID ... but|yet|except|however
you [*] SAID ... , THAT|they AUX not $
you [earlier] SAID ... now you
earlier you SAID
^ no|nope|nah [,] THAT|they|you|there AUX not|never
^ no|nope|nah , THAT|they|you AUX $
^ yes [,] it|you|they|there AUX $
^ THAT|they DO not $
you did touch|change|modify|delete|remove|edit|break|say
you did|have not actually|really
you never ran|fixed|added|changed|updated|touched|read|opened
there is no such
^ THAT [*] does not exist
^ THAT is not fixed
contrary to what you
despite what you
"""

# Before a cue in its sentence, these make it a supposition, an instruction or somebody else's words.
DISTANCING = """if unless whether when whenever case suppose should says saying asks asking print prints
    display displays shows reads message prompt dialog modal popup toast label text copy""".split()  # noqa: SIM905

# With one of these in the prompt, the user is conceding or correcting themselves.
CONCESSION = """
you BE right
i BE wrong|mistaken
my bad|mistake|fault|error
i misread|misspoke|misunderstood|misremembered
i stand corrected
fair enough
never mind
"""
