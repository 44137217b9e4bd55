"""Makes third-party files small enough to carry, and keeps the results for the next packing."""

import hashlib
import lzma
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import fatbin
from layout import PACKED

# These files decide what the results hold, so a change to one starts a new cache.
_RECIPE = Path(__file__).read_bytes() + Path(fatbin.__file__).read_bytes()
CACHE = PACKED / "cache" / hashlib.sha256(_RECIPE).hexdigest()[:12]

_JDK_MODULES = (
    "java.se,jdk.incubator.vector,jdk.jcmd,jdk.jfr,jdk.management,jdk.security.auth,"
    "jdk.unsupported,jdk.zipfs"
)

# What a Spark on one Linux x86-64 host never loads: state stores, TLS, and cluster services.
_UNUSED_JARS = re.compile(
    r"^(rocksdbjni|leveldbjni|curator-|zookeeper|netty-tcnative-boringssl|netty-codec-native-quic)"
    r"|-(osx|windows|linux-aarch|linux-riscv)"
)
_HADOOP_SERVICES = (
    "javax|com/(fasterxml|nimbusds|sun)|org/(eclipse|jline|xbill)"
    "|org/apache/(avro|commons/math3|commons/net|curator|http|kerby|zookeeper)"
)
_UNUSED_ENTRIES = re.compile(
    "|".join(
        [
            r"^META-INF/(INDEX\.LIST|maven/|[^/]*\.(SF|RSA|DSA)$)",
            r"\.(dll|dylib|jnilib|a)$",
            r"(?i:aarch|arm|ppc|s390|riscv|mips|loong|sparc|bsd|sunos|aix|i386|x86/).*\.so$",
            r"^libduckdb_java\.so_(?!linux_amd64)",
            r"^(webapps|org/apache/hadoop/yarn)/",
            rf"^org/apache/hadoop/shaded/({_HADOOP_SERVICES})/",
            r"^com/ibm/icu/impl/data/icudata/(curr|lang|rbnf|region|translit|unit|zone)/",
        ]
    )
)


def is_used(jar: Path) -> bool:
    return not _UNUSED_JARS.search(jar.name)


def packed_jar(jar: Path) -> Path:
    return _cached(jar.name, lambda: _stored(jar), effort=2)


def packed_rapids(jar: Path, spark_version: str, arch: int | None) -> Path:
    """RAPIDS for one version of Spark, and for one architecture of card if that is given."""
    shim = "spark" + spark_version.replace(".", "")
    name = f"{jar.stem}-{shim}{f'-sm{arch}' if arch else ''}.jar"
    return _cached(name, lambda: _rapids(jar, shim, arch), effort=3)


def packed_jre() -> Path:
    version = subprocess.check_output(["jlink", "--version"], text=True).strip()
    return _cached(f"jre-{version}.tar", _jre, effort=6)


def _cached(name: str, content: Callable[[], bytes], effort: int) -> Path:
    target = CACHE / f"{name}.xz"
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(".partial")
        partial.write_bytes(lzma.compress(content(), preset=effort))
        partial.rename(target)
    return target


def _stored(jar: Path) -> bytes:
    """The jar with no compression of its own, so that xz finds what its classes have in common."""
    # Of Spark's own tests, the suites read only the SQL files.
    only = ("sql-tests/", "tpcds/") if re.fullmatch(r"spark-sql_.*-tests\.jar", jar.name) else ""
    result = BytesIO()
    with ZipFile(jar) as source, ZipFile(result, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            if name.startswith(only) and not _UNUSED_ENTRIES.search(name):
                target.writestr(ZipInfo(name), source.read(name))
    return result.getvalue()


def _rapids(jar: Path, shim: str, arch: int | None) -> bytes:
    result = BytesIO()
    with ZipFile(jar) as source, ZipFile(result, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            # The jar has a folder of classes for each version of Spark, and loads only one.
            if re.match(r"spark\d", name) and not name.startswith(f"{shim}/"):
                continue
            content = bytearray(source.read(name))
            if arch and name.endswith("/libcudf.so"):
                fatbin.keep_only(content, arch)
            target.writestr(ZipInfo(name), content)
    return result.getvalue()


def _jre() -> bytes:
    result = BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        jre = Path(scratch, "jre")
        options = ["--strip-java-debug-attributes", "--no-header-files", "--no-man-pages"]
        modules = f"--add-modules={_JDK_MODULES}"
        subprocess.run(["jlink", modules, *options, f"--output={jre}"], check=True)
        with tarfile.open(fileobj=result, mode="w", dereference=True) as archive:
            archive.add(jre, ".")
    return result.getvalue()
