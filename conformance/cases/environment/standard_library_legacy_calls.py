"""Modules and arguments that were removed after Python 3.7."""
import cgi
import configparser
import imghdr
import imp
import io
import json
import pipes
import pkgutil
import random
from distutils.dir_util import copy_tree, mkpath
from distutils.spawn import find_executable
from xml.etree import ElementTree

import pkg_resources

mkpath("source/package")
with open("source/package/__init__.py", "w") as file:
    file.write("size = 3\n")
print(copy_tree("source", "target"), find_executable("sh") is not None)
print(imp.load_module("package", *imp.find_module("package", ["target"])).size)
print(pkg_resources.resource_string("package", "__init__.py"), pkg_resources.get_distribution("tensorflow").version)
print(pkg_resources.parse_version("1.15.5") > pkg_resources.parse_version("1.9"))
for requirement in ("tensorflow>=2", "no-such-distribution"):
    try:
        pkg_resources.get_distribution(requirement)
    except pkg_resources.ResolutionError as error:
        print(type(error).__name__)

print(random.randint(0, 10 / 2), random.randrange(1e3), random.Random((1, 2)).random() < 1)
items = list(range(5))
random.shuffle(items, lambda: 0.5)
print(items, json.loads("[1]", encoding="utf-8"), pipes.quote("a b"), cgi.escape("<'>"), imghdr.what(None, b"GIF89a"))
parser = configparser.SafeConfigParser()
parser.readfp(io.StringIO("[model]\nunits = 4"))
print(parser.getint("model", "units"), pkgutil.find_loader("no_such_module"))
with open("source/package/__init__.py", "rU") as file:
    print(file.read(), [child.tag for child in ElementTree.fromstring("<a><b/><c/></a>").getchildren()])
