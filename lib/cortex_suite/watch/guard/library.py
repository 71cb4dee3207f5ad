"""Names of the languages' own libraries and of their best-known frameworks, in the form that `plain` gives.

Every project has these, so a trap that names one is about some of its uses and not all.
"""

_BY_ECOSYSTEM = {
    "python": """argparse asyncio astype atomic bulkcreate bulkupdate celery cleaneddata collections dataframe
        datetime decimal deepcopy defaultdict django doesnotexist dropna dumps environ fillna flask
        fromisoformat fromtimestamp functools getenv getlogger getorcreate groupby httpx itertools json loads
        logging lrucache makedirs math models np numpy objects orderby os pandas pathlib pd pickle
        prefetchrelated pytest queryset raiseforstatus random re readcsv readexcel readjson readsql readtext
        requests selectrelated session settings sharedtask shutil sleep strftime strptime subprocess sys
        threading timedelta timezone tocsv todatetime todict transaction typeerror urllib utcnow uuid
        valueerror valueslist writetext yaml safeload""",
    "javascript": """appendchild axios buffer clearinterval cleartimeout console createelement
        dangerouslysetinnerhtml document encodeuricomponent fetch findmany findone findunique flatmap fs
        getdate getday getelementbyid getfullyear getitem getmonth gettime innerhtml intl isarray isnan
        localecompare localstorage location navigator onblur onclose onerror onsubmit onsuccess parsefloat
        parseint preventdefault process promise props queryclient queryfn querykey queryselector
        queryselectorall react readfile readfilesync removeitem replaceall router sessionstorage setattribute
        setinterval setitem setstate stringify textcontent tofixed toisostring tolocaledatestring
        tolocalestring touppercase usecallback usecontext usedispatch useform usemutation usenavigate
        useparams usequery userouter useselector window writefile writefilesync""",
    "java": """arrays assertthat bigdecimal biginteger collectors completablefuture computeifabsent
        concurrenthashmap containskey currenttimemillis datetimeformatter deletebyid duration equalsignorecase
        executorservice files findall findbyid findfirst getbytes getclass getid getinstance getmessage
        getname getvalue hashcode hashset illegalargumentexception illegalstateexception instant integer
        ioexception ispresent linkedlist localdate localdatetime localtime nullpointerexception objectmapper
        ofpattern optional orelse orelsethrow parallelstream parsedouble parselong readvalue resttemplate
        runtimeexception saveall setname setvalue simpledateformat stream stringbuilder system thread
        threadlocal tomap zoneddatetime zoneid plusdays plusmonths plusyears""",
    "csharp": """addrange addscoped addsingleton addtransient asnotracking cancellationtoken configureawait
        convert cultureinfo datetimeoffset dbcontext dictionary encoding enumerable firstordefault
        firstordefaultasync getasync getawaiter getresult getstring guid httpclient httpcontext ienumerable
        isnullorempty jsonconvert jsonserializer newguid parseexact postasync readalltext regex savechanges
        savechangesasync sendasync singleordefault task timespan toarray tolistasync tolower toupper
        trygetvalue tryparse utf8 whenall writealltext""",
    "go": """atoi bufio bytes errorf errors exec filepath gorm http io ioutil itoa mutex newdecoder newencoder
        newreader newrequest parseform printf println querycontext queryrow rand readall responsewriter rlock
        runlock slices slog sprintf sql strconv strings sync trimspace unmarshal waitgroup withcancel
        withcontext withtimeout withvalue writeheader writestring""",
    "rust": """arc asbytes asref asslice asstr blockon btreemap chrono env fromstr fromutf8 intoiter isnone
        issome itermut maperr naivedatetime okor pathbuf pushstr readtostring refcell rwlock serde serdejson
        std swapremove systemtime tokio toowned tovec tryfrom tryinto unwrapor unwrapordefault unwraporelse
        utc withcapacity""",
    "ruby": """activerecord aftercommit aftercreate aftersave beforeaction beforesave belongsto createdat
        defaultscope deleteall deliverlater delivernow destroyall findby findeach findorcreateby hasmany
        htmlsafe performlater rails redirectto tof toi tojson tos tosym updateall updateattribute
        updatecolumn updatecolumns updatedat""",
    "php": """arrayfilter arraykeyexists arraykeys arraymap arraymerge arraysearch cache carbon db
        filegetcontents findorfail firstorcreate inarray isset jsondecode jsonencode pregmatch pregreplace
        strreplace wherein""",
    "cpp": """cstr emplaceback makeshared makeunique memcpy pushback sharedptr sizet snprintf stringview
        strlen uniqueptr unorderedmap""",
}

# Methods of so many types that to share one with a trap says next to nothing.
EVERYDAY_CALLS = frozenset(
    """build clear collect contains copy debug equals exists expect insert last lock lower now pop reduce
    render replace save select send slice strip sum trim upper warn""".split()  # noqa: SIM905
)

LIBRARY_NAMES = frozenset(" ".join(_BY_ECOSYSTEM.values()).split()) | {
    "date",
    "time",
    "string",
    "object",
    "log",
}
