#include "tests/support/python_env.h"

#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

// Each case computes `value`, and then fails to load a file of that name. The name in the real Python's error is the
// truth that the evaluator must find.
class EvaluatorTest : public QObject {
    Q_OBJECT

    PythonEnv m_env;

    AnalysisPtr checkWith(const std::string& code) const
    {
        m_env.package("pkg", "import ctypes, os, sys\n" + code + "\nctypes.CDLL('/nowhere/' + str(value))\n");
        return m_env.check();
    }

private slots:
    void initTestCase()
    {
        m_env.package("pkg");
        m_env.write(m_env.site("pkg/helper.py"),
                    "SUFFIX = '.so'\n__version__ = '2.10.1'\n"
                    "def name(stem, major=1):\n    return f'lib{stem}{SUFFIX}.{major}'\n");
        m_env.write(m_env.site("pkg/data/b.bin"), "");
        m_env.write(m_env.site("pkg/data/a.bin"), "");
        m_env.install("pkg", "1.5");
    }

    void agreesWithPython_data()
    {
        QTest::addColumn<QString>("code");
        const auto add = [](const char* name, const char* code) { QTest::newRow(name) << QString(code); };
        add("formats", "n = 3\nvalue = f'a{n + 1}' + '%s-%d%%' % ('b', 2) + '{}{x}{{'.format('c', x='d')");
        add("escapes and joined literals", "value = ('a\\x41' \"b\" r'\\d'\n  '''c''')");
        add("string methods", "value = '-'.join(' A.b.c '.strip().lower().rsplit('.', 1)).replace('-', '+')[1:]");
        add("partition", "value = 'a.b.c'.rpartition('.')[2] + 'a.b'.partition('x')[0] + 'abc'[::-1]");
        add("unpacking", "a, *b, (c, d) = 1, 2, 3, (4, 5)\nvalue = a + len(b) * c - d");
        add("comprehensions", "d = {k: [i * 2 for i in range(3) if i] for k in 'xy'}\nvalue = d['y'][-1]");
        add("dicts", "d = dict(a=1)\nd.update({'b': 2})\nd.setdefault('a', 5)\nvalue = d.get('c', d['a'] + d['b'])");
        add("break and else", "for value in (1, 2, 3):\n    if value == 2:\n        break\nelse:\n    value = 9");
        add("else of a loop", "for value in (1, 2):\n    continue\nelse:\n    value = 9");
        add("while", "value = 0\nwhile True:\n    value += 2\n    if value > 5: break");
        add("arguments",
            "def f(a, b=2, *c, d=4, **e):\n    return a + b + len(c) + d + e['z']\nvalue = f(1, 3, 0, z=7)");
        add("closures",
            "def f():\n    n = 1\n    def g():\n        nonlocal n\n        n += 1\n    g()\n    return n\nvalue = "
            "f()");
        add("callable", "value = ''.join(x() if callable(x) else x for x in ['a', lambda: 'b'])");
        add("min and max", "value = max(['so.1', 'so.2']) + str(min(3, 2))");
        add("an imported __package__", "from .helper import __package__\nfrom .helper import SUFFIX as value");
        add("generators", "def f():\n    yield 'a'\n    yield from ['b', 'c']\nvalue = ''.join(f())");
        add("another module", "from .helper import name\nvalue = name('x', major=7)");
        add("classes",
            "class A:\n    def __init__(self, n): self.n = n\n    @property\n    def p(self): return self.n + 1\n"
            "class B(A):\n    def __init__(self): super().__init__(4)\nvalue = B().p");
        add("handlers by type",
            "try:\n    try:\n        {}['k']\n    except OSError:\n        value = 1\n"
            "except LookupError:\n    value = 2\nelse:\n    value = 3\nfinally:\n    value += 10");
        add("own exceptions",
            "class E(OSError): pass\ntry:\n    raise E()\nexcept ImportError:\n    value = 1\n"
            "except OSError:\n    value = 2");
        add("an absent module", "try:\n    import no_such_module\n    value = 1\nexcept ImportError:\n    value = 2");
        add("a module of Windows", "try:\n    import winreg\n    value = 1\nexcept ImportError:\n    value = 2");
        add("os.path",
            "value = os.path.splitext(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'a', 'b.c'))[0]");
        add("pathlib",
            "from pathlib import Path\np = Path(__file__).resolve().parents[1] / 'x.tar.gz'\n"
            "value = p.with_suffix('.so')");
        add("glob", "import glob\nvalue = sorted(glob.glob(os.path.dirname(__file__) + '/*/*.bin'))[0]");
        add("the platform", "import platform\nvalue = sys.platform + os.name + platform.system() + platform.machine()");
        add("the start of sys.version", "value = '-'.join(sys.version.split('.')[:2])");
        add("Python's version", "value = str(sys.version_info >= (3, 4)) + str(sys.version_info.minor)");
        add("sysconfig",
            "import sysconfig\nvalue = sysconfig.get_config_var('EXT_SUFFIX') + sysconfig.get_path('platlib')");
        add("variables", "os.environ['PKG_A'] = 'a'\nvalue = os.environ['PKG_A'] + os.getenv('PKG_B', 'b')");
        add("keys", "value = str('PKG_C' in os.environ.keys()) + str('pkg' in sys.modules.keys())");
        add("metadata",
            "from importlib import metadata, resources\n"
            "value = metadata.version('pkg') + str(resources.files('pkg') / 'data')");
        add("listed files",
            "from importlib import metadata\nfound = [f for f in metadata.files('pkg') if f.name == 'a.bin']\n"
            "value = str(len(found)) + str(found[0]) + str(found[0].locate())");
        add("find_spec",
            "import importlib.util as u\nvalue = u.find_spec('pkg.helper').origin + str(u.find_spec('no_such'))");
        add("versions", "from . import helper\nvalue = tuple(map(int, helper.__version__.split('.')[:2])) > (2, 9)");
        add("patterns", "import re\nvalue = re.match(r'(\\d+)\\.(\\d+)', '12.8+cu').group(2)");
        add("a default",
            "n = 1\ndef f(a=n):\n    return a\nn = 2\nvalue = f() + [lambda i=i: i for i in (10, 20)][0]()");
        add("the truth of an instance",
            "class A:\n    def __bool__(self): return False\nclass B:\n    def __len__(self): return 0\n"
            "value = 'a' if A() else B() or 'b'");
        add("globals()",
            "a = b = c = 'x'\nglobals()['a'] = '1'\nglobals().update({'b': '2'}, c='3')\nvalue = a + b + c");
        add("a function that sets a global", "value = 1\ndef choose():\n    global value\n    value = 2\nchoose()");
        add("the later of two assignments", "a = 'x'\na, b = '1', '2'\nvalue = b + a");
        add("changed variables",
            "os.environ.update({'PKG_A': 'a'}, PKG_B='b', PKG_C='c')\ndel os.environ['PKG_C']\n"
            "value = os.getenv('PKG_A') + os.getenv('PKG_B') + os.getenv('PKG_C', 'none')");
        add("the first of a generator", "value = next(n for n in ('a', 'b', 'c') if n != 'a')");
        add("find_library", "from ctypes.util import find_library as f\nvalue = f('m') + str(f('no_such_library'))");
    }

    void agreesWithPython()
    {
        QFETCH(QString, code);
        const auto analysis = checkWith(code.toStdString());
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        QCOMPARE("OSError: " + analysis->findings.front().loaderMessage, m_env.importError("pkg"));
    }

    void onlyALoadThatEndsTheImportIsAnError_data()
    {
        QTest::addColumn<QString>("code");
        QTest::addColumn<bool>("fails");
        const auto works = [](const char* name, const QString& code) { QTest::newRow(name) << code << false; };
        const auto fails = [](const char* name, const QString& code) { QTest::newRow(name) << code << true; };
        const QString safe =
            "def safe(f):\n    def wrapper():\n        try:\n            return f()\n        except OSError:\n"
            "            pass\n    return wrapper\n";
        const QString names = "names = ['libm.so.6', 'libgone.so.1']\n";
        const QString each = names + "def each():\n    for name in names:\n        yield ctypes.CDLL(name)\n";
        const QString source =
            "import _ctypes, shutil, subprocess\n"
            "source = [line.split()[-1] for line in open('/proc/self/maps') if 'libffi' in line][0]\n";
        works("a decorator that catches", safe + "@safe\ndef load():\n    ctypes.CDLL('libgone.so.1')\nload()");
        works("a decorator with arguments",
              safe + "def retry(n):\n    return safe\n@retry(3)\ndef load():\n    ctypes.CDLL('libgone.so.1')\nload()");
        fails("a standard decorator with arguments",
              "import functools\n@functools.lru_cache(1)\ndef load():\n    ctypes.CDLL('libgone.so.1')\nload()");
        works("a decorator that hands on",
              safe + "def outer(f):\n    return safe(f)\n@outer\ndef load():\n    ctypes.CDLL('libgone.so.1')\nload()");
        works("an unknown decorator",
              safe
                  + "import types\nbox = types.SimpleNamespace(wrap=safe)\n@box.wrap\ndef load():\n"
                    "    ctypes.CDLL('libgone.so.1')\nload()");
        works("__exit__",
              "class Context:\n    def __enter__(self): pass\n    def __exit__(self, *error): return True\n"
              "with Context():\n    ctypes.CDLL('libgone.so.1')");
        works("a generator's context",
              "import contextlib\n@contextlib.contextmanager\ndef quiet(kind=KeyError):\n    try:\n"
              "        yield\n    except kind:\n        pass\nwith quiet(kind=OSError):\n"
              "    ctypes.CDLL('libgone.so.1')");
        works("a renamed suppress",
              "from contextlib import suppress as quiet\nwith quiet(OSError):\n    ctypes.CDLL('libgone.so.1')");
        works("next", names + "next(ctypes.CDLL(name) for name in names)");
        works("any", names + "any(ctypes.CDLL(name) for name in names)");
        works("map",
              names
                  + "def load(name):\n    return ctypes.CDLL(name)\n"
                    "def first():\n    return next(filter(None, map(load, names)))\nfirst()");
        works("break", each + "for library in each():\n    break");
        works("a generator in a variable", each + "all = each()\nnext(all)");
        works("del of an item", names + "del names[1]\nfor name in names:\n    ctypes.CDLL(name)");
        works("del of a key",
              "names = {'a': 'libgone.so.1'}\ndel names['a']\nctypes.CDLL(names.get('a', 'libm.so.6'))");
        works("del of an attribute",
              "class A:\n    name = 'libm.so.6'\na = A()\na.name = 'libgone.so.1'\ndel a.name\n"
              "ctypes.CDLL(a.name)");
        works("variables that are not known",
              "import json\nos.environ.update(json.loads('{\"PKG_D\": \"libm.so.6\"}'))\n"
              "ctypes.CDLL(os.getenv('PKG_D', 'libgone.so.1'))");
        works("a copied library",
              source
                  + "path = os.path.dirname(__file__) + '/libmade.so'\nshutil.copy(source, path)\nctypes.CDLL(path)");
        works("a written library",
              source
                  + "path = os.path.dirname(__file__) + '/libmade.so'\nwith open(path, 'wb') as file:\n"
                    "    file.write(open(source, 'rb').read())\nctypes.CDLL(path)");
        works("a built library",
              source
                  + "path = os.path.dirname(__file__) + '/libmade.so'\ndef build():\n"
                    "    subprocess.check_call(['/bin/cp', source, path])\nif not os.path.exists(path):\n    build()\n"
                    "ctypes.CDLL(path)");
        fails("a cache",
              "import functools\n@functools.lru_cache(maxsize=None)\ndef load():\n"
              "    ctypes.CDLL('libgone.so.1')\nload()");
        fails("a decorator that only wraps",
              "import functools\ndef plain(f):\n    @functools.wraps(f)\n    def wrapper(*a):\n"
              "        return f(*a)\n    return wrapper\n@plain\ndef load():\n    ctypes.CDLL('libgone.so.1')\n"
              "load()");
        fails("an __exit__ that does not catch",
              "class Context:\n    def __enter__(self): pass\n    def __exit__(self, *error): return False\n"
              "with Context():\n    ctypes.CDLL('libgone.so.1')");
        fails("a context that only cleans up",
              "import contextlib\n@contextlib.contextmanager\ndef tidy():\n    try:\n        yield\n"
              "    finally:\n        pass\nwith tidy():\n    ctypes.CDLL('libgone.so.1')");
        fails("a context that catches something else",
              "import contextlib\n@contextlib.contextmanager\ndef quiet():\n    try:\n        yield\n"
              "    except KeyError:\n        pass\nwith quiet():\n    ctypes.CDLL('libgone.so.1')");
        fails("standard contexts",
              "import threading, warnings\nlock = threading.Lock()\n"
              "with lock, warnings.catch_warnings(), open(__file__):\n    ctypes.CDLL('libgone.so.1')");
        fails("the first item", names + "next(ctypes.CDLL(name) for name in reversed(names))");
        fails("a list of a generator", each + "list(each())");
        fails("a whole loop", each + "for library in each():\n    pass");
        fails("a library that is only tested for",
              "path = os.path.dirname(__file__) + '/libmade.so'\nif not os.path.exists(path):\n"
              "    open(__file__).close()\nctypes.CDLL(path)");
    }

    void onlyALoadThatEndsTheImportIsAnError()
    {
        QFETCH(QString, code);
        QFETCH(bool, fails);
        m_env.package("pkg", "import ctypes, os\n" + code.toStdString() + "\n");
        const auto analysis = m_env.check();
        const auto error = m_env.importError("pkg");
        std::filesystem::remove(m_env.site("pkg/libmade.so"));
        QCOMPARE(kindsOf(*analysis), fails ? "error library-missing" : "");
        QCOMPARE(error, fails ? "OSError: " + analysis->findings.front().loaderMessage : "");
    }

    void whatIsNotKnownIsNoError_data()
    {
        QTest::addColumn<QString>("code");
        QTest::newRow("a call") << "import random\nvalue = random.random()";
        QTest::newRow("an endless loop") << "value = 0\nwhile True:\n    value = value + 1";
        QTest::newRow("endless recursion") << "def f(n): return f(n) + f(n)\nvalue = f(1)";
        QTest::newRow("a growing string") << "value = 'a'\nfor i in range(99):\n    value += value";
        QTest::newRow("a list that others fill") << "import heapq\nall = []\nheapq.heappush(all, 1)\nvalue = all[0]";
        QTest::newRow("a session's variable") << "value = os.environ.get('HOME')";
    }

    void whatIsNotKnownIsNoError()
    {
        QFETCH(QString, code);
        QCOMPARE(kindsOf(*checkWith(code.toStdString())), "");
    }
};

QTEST_GUILESS_MAIN(EvaluatorTest)
#include "evaluator_test.moc"
