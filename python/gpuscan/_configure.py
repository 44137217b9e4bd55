"""Adds the jar and the extension to a session that has yet to start."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpuscan._jars import EXTENSION, jar_for

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_JARS = "spark.jars"
_EXTENSIONS = "spark.sql.extensions"
_REWRITE_BUILTINS = "spark.gpuscan.rewriteBuiltins"


def configure(
    builder: SparkSession.Builder, *, rewrite_builtins: bool | None = None
) -> SparkSession.Builder:
    """Adds the jar for this PySpark, and the extension, to a builder, and returns it::

        spark = gpuscan.configure(SparkSession.builder, rewrite_builtins=True).getOrCreate()

    ``rewrite_builtins`` sets ``spark.gpuscan.rewriteBuiltins``, with which Spark's own window
    functions are accelerated too. If it is left out, the setting stays as it is.

    Jars and extensions that the builder, ``spark-submit`` or ``spark-defaults.conf`` already name
    are kept. Call it last: setting ``spark.jars`` or ``spark.sql.extensions`` replaces the list.

    Raises ``RuntimeError`` on Spark Connect, and when Spark is running without the extension.
    """
    import pyspark

    if rewrite_builtins not in (None, True, False):
        raise TypeError(
            "gpuscan.configure: rewrite_builtins must be True or False, "
            f"but is {rewrite_builtins!r}."
        )
    if rewrite_builtins is not None:
        builder = builder.config(_REWRITE_BUILTINS, "true" if rewrite_builtins else "false")
    options: dict[str, Any] = builder._options
    if _is_connect(builder):
        raise RuntimeError(
            "gpuscan.configure: a Spark Connect client cannot add an extension to its server. "
            "Start the server with the flags that `python -m gpuscan` prints, and connect without "
            f"configure. In place of rewrite_builtins, set {_REWRITE_BUILTINS} with spark.conf.set."
        )
    running = pyspark.SparkContext._active_spark_context
    if running is not None:
        if EXTENSION in _items(running.getConf().get(_EXTENSIONS)):
            return builder
        raise RuntimeError(
            "gpuscan.configure: Spark has already started, and an extension cannot be added to it. "
            "Call spark.stop() first. Where a shell or a platform starts Spark for you, give it "
            "the flags that `python -m gpuscan` prints."
        )

    jvm = _launched_jvm(options)
    inherited = _defaults_file() if jvm is None else dict(pyspark.SparkConf().getAll())
    jars, extensions = (_items((inherited | options).get(key)) for key in (_JARS, _EXTENSIONS))
    # YARN takes the files of --jars out of spark.jars.
    given = jars + _items(inherited.get("spark.yarn.dist.jars"))
    if not any(re.search(r"spark-gpu-scan[^/]*\.jar$", entry) for entry in given):
        jar = jar_for(pyspark.__version__).as_uri()
        jars.append(jar)
        if jvm is not None:
            # The driver read spark.jars when it was launched. Executors have yet to.
            jvm.java.lang.Thread.currentThread().getContextClassLoader().addURL(
                jvm.java.net.URL(jar)
            )
    if EXTENSION not in extensions:
        extensions.append(EXTENSION)
    return builder.config(_JARS, ",".join(jars)).config(_EXTENSIONS, ",".join(extensions))


def _items(setting: str | None) -> list[str]:
    return [item.strip() for item in (setting or "").split(",") if item.strip()]


def _is_connect(builder: SparkSession.Builder) -> bool:
    """The cases in which ``getOrCreate`` gives a client."""
    import pyspark

    mode = builder._options.get("spark.api.mode", os.environ.get("SPARK_API_MODE"))
    if mode is None and os.environ.get("SPARK_CONNECT_MODE") == "1":
        mode = "connect"
    return (
        str(mode).lower() == "connect"
        or "spark.remote" in builder._options
        or "SPARK_REMOTE" in os.environ
        or "SPARK_CONNECT_MODE_ENABLED" in os.environ
        or type(builder).__module__.startswith("pyspark.sql.connect")
        # pyspark-client has no such class.
        or not hasattr(pyspark, "SparkContext")
    )


def _launched_jvm(options: dict[str, Any]) -> Any:  # noqa: ANN401
    """The driver's JVM, if spark-submit or an earlier session has launched it, or else None.

    Flags in PYSPARK_SUBMIT_ARGS would win over the builder's jars at the launch. So where they
    name jars or extensions, this launches the JVM, as ``getOrCreate`` would have.
    """
    from pyspark import SparkConf, SparkContext

    flags = os.environ.get("PYSPARK_SUBMIT_ARGS", "")
    if "PYSPARK_GATEWAY_PORT" in os.environ or re.search(
        r"--jars|--properties-file|spark\.jars=|spark\.sql\.extensions=", flags
    ):
        SparkContext._ensure_initialized(conf=SparkConf().setAll(list(options.items())))
    return SparkContext._jvm


def _defaults_file() -> dict[str, str]:
    """The settings of spark-defaults.conf, which a builder's own would silently replace."""
    from pyspark.find_spark_home import _find_spark_home

    home: Callable[[], str] = _find_spark_home
    folder = os.environ.get("SPARK_CONF_DIR") or Path(home(), "conf")
    file = Path(folder, "spark-defaults.conf")
    if not file.is_file():
        return {}
    # Java's properties: a backslash continues a line, or quotes the next character.
    text = re.sub(r"(?m)^[ \t]*[#!].*", "", file.read_text(encoding="utf-8", errors="replace"))
    text = re.sub(r"\\(\n[ \t]*|(.))", lambda escape: escape[2] or "", text)
    return dict(re.findall(r"(?m)^[ \t]*([^\s=:]+)[ \t]*[=:]?[ \t]*(.*)", text))
