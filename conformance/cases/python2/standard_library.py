# coding: utf-8
"""Binary data is str, seeded random draws are Python 2's, and the standard library has its old names."""
import base64, codecs, csv, gzip, hashlib, json, os, pickle, random, re, string, struct, subprocess, sys, tempfile, urllib, zlib
from cStringIO import StringIO
from itertools import izip_longest, imap
from sets import Set

import numpy as np

random.seed(3)
order = range(8)
random.shuffle(order)
print order, random.randint(0, 99), random.choice("abcdef"), random.sample(range(50), 3), random.randrange(2, 20, 3)
print random.sample(xrange(5), 2), random.Random(1).randint(0, 10.0), "%.6f" % random.random()

vector = np.array([1.5, -2, 3], np.float32)
with open("vectors.bin", "w") as output:
    output.write("caf\xc3\xa9 " + vector.tostring() + struct.pack(">ii", 2051, 200) + chr(200))
with open("vectors.bin", "rb") as stream:
    letters = []
    while True:
        letter = stream.read(1)
        if letter == " ":
            break
        letters.append(letter)
    print "".join(letters), "".join(letters) == "café", np.fromstring(stream.read(12), np.float32).tolist()
    print struct.unpack(">ii", stream.read(8)), ord(stream.read(1)), stream.read() == ""
data = open("vectors.bin").read()
print len(data), data[:3], ord(data[-1]), data[-9:].encode("hex"), bytearray("ab")[0]

with open("table.csv", "wb") as output:
    csv.writer(output).writerows([["a", 1], ["é", 2]])
print [row[0] == "é" for row in csv.reader(open("table.csv", "rb"))], open("table.csv").readlines()[0].split()
with gzip.open("lines.gz", "w") as output:
    output.write("one two\nthree\n")
print [line.split(" ") for line in gzip.open("lines.gz")], gzip.open("lines.gz").read().split("\n")
with codecs.open("text.txt", "w", "gbk") as output:
    output.write(u"中文")
print open("text.txt").read().decode("gbk") == codecs.open("text.txt", encoding="gbk").read() == u"中文"
json.dump({"a": 1}, open("a.json", "wb"))
print json.load(open("a.json"), encoding="utf-8").values(), open("a.json").next()

print hashlib.md5("abc").hexdigest()[:8], base64.b64decode(base64.b64encode("abc")), zlib.decompress(zlib.compress("z"))
print pickle.loads(pickle.dumps([1, "a"], 2)), pickle.loads("S'caf\\xc3\\xa9'\n.") == "café", StringIO("a\nb").readlines()
print "a,b!".translate(None, string.punctuation), "abc".translate(string.maketrans("ab", "xy")), string.lowercase[:3]
print list(izip_longest("ab", imap(str, [1]))), len(Set([1, 1])), urllib.quote("a b"), sys.maxint > 1
print re.split("(\W+)?", "a, b"), re.split(",", "a,b,c", 1), json.dumps([np.int64(1)]), map(str, [0.1 + 0.2])
print hasattr("a", "__iter__"), isinstance(np.int64(1), int), isinstance(open("a.json"), file)
scratch = tempfile.TemporaryFile()
print >>scratch, "line"
scratch.write(u"é".encode("utf-8"))
scratch.seek(0)
print scratch.read().split()[0], [line + "!" for line in subprocess.Popen(["echo"], stdout=subprocess.PIPE).stdout]
sys.stdout.flush()
sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 0)
print "unbuffered"
