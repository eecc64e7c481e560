"""Where the standard library's Python 2 names are now."""

# Each module that is gone, and the modules that hold its names.
RENAMED_MODULES = {
    "BaseHTTPServer": "http.server",
    "ConfigParser": "configparser",
    "Cookie": "http.cookies",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SocketServer": "socketserver",
    "StringIO": "",
    "Tkinter": "tkinter",
    "UserDict": "collections",
    "UserList": "collections",
    "UserString": "collections",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "cStringIO": "",
    "commands": "subprocess",
    "compiler.ast": "",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "exceptions": "builtins",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "md5": "",
    "sets": "",
    "thread": "_thread",
    "tkFileDialog": "tkinter.filedialog",
    "tkFont": "tkinter.font",
    "tkMessageBox": "tkinter.messagebox",
    "ttk": "tkinter.ttk",
    "urllib2": "urllib.request urllib.error urllib.parse",
    "urlparse": "urllib.parse",
    "xmlrpclib": "xmlrpc.client",
}

# The modules that remain, and the names that they have lost. `old=path` gives the replacement's dotted path.
_REMOVED_ATTRIBUTES = {
    "itertools": "ifilter=builtins.filter ifilterfalse=itertools.filterfalse imap=builtins.map izip=builtins.zip"
    " izip_longest=itertools.zip_longest",
    "os": "getcwdu=os.getcwd",
    "string": "letters=string.ascii_letters lowercase=string.ascii_lowercase uppercase=string.ascii_uppercase"
    " atof=builtins.float atoi=builtins.int atol=builtins.int "
    + " ".join(
        f"{name}=builtins.str.{name}" for name in ("find", "lower", "replace", "split", "strip", "upper", "zfill")
    ),
    "sys": "maxint=sys.maxsize",
    "types": "BooleanType=builtins.bool ClassType=builtins.type DictType=builtins.dict FloatType=builtins.float"
    " IntType=builtins.int ListType=builtins.list LongType=builtins.int StringType=builtins.str"
    " StringTypes=builtins.str TupleType=builtins.tuple TypeType=builtins.type UnicodeType=builtins.str",
    "urllib": " ".join(
        [f"{name}=urllib.parse.{name}" for name in ("quote", "quote_plus", "unquote", "unquote_plus", "urlencode")]
        + [f"{name}=urllib.request.{name}" for name in ("pathname2url", "url2pathname", "urlopen", "urlretrieve")]
    ),
}
ADDED_MODULE_ATTRIBUTES: dict[str, dict[str, str]] = {
    module: dict(entry.split("=") for entry in entries.split()) for module, entries in _REMOVED_ATTRIBUTES.items()
}
