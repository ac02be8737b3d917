"""Fits out the Spark inside this Python environment, so that a bare `spark-submit` works, offline.

Under `spark-submit` the JVM is up before any Python runs, so jars, heap and logging cannot be set by the job.
"""

import hashlib
import os
import sys
import urllib.request
from pathlib import Path

import pyspark

from kalbur.errors import KalburError

MAVEN = os.environ.get("KALBUR_MAVEN", "https://repo1.maven.org/maven2")

# Spark NLP's other dependencies (TensorFlow, ONNX Runtime, cloud SDKs) serve only its pretrained annotators.
JARS = {
    "io.delta:delta-spark_2.12:3.3.3": "4912bf902a1c453aba3bd838ff212dedd357155212f9bb37a6b47d97f2827ebc",
    "io.delta:delta-storage:3.3.3": "45ad193053fd30cebe6d9ab1889873cde39b223a0f210e00ebee8b6642476901",
    "com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3": "f601b0b434ef80d6596bf4a95bfb1b3ba2c1893f40734d6f5af302d1332f584a",
    "com.typesafe:config:1.4.2": "0076c249b4387d8369146528fd5dacb3efba098dc02ecf9ac81debdfc2e12fd5",
}

SPARK_DEFAULTS = """\
spark.pyspark.python {python}
spark.driver.memory {heap_gb}g
spark.driver.maxResultSize 0
spark.driver.extraJavaOptions -XX:+UseParallelGC -Duser.language=en -Duser.country=US
spark.ui.enabled false
"""

# Spark's own error logs can quote unmasked rows. Failures reach Python, which masks them before it prints.
LOG4J = """\
rootLogger.level = ${env:KALBUR_SPARK_LOG:-off}
rootLogger.appenderRef.console.ref = console
logger.python.name = org.apache.spark.api.python.PythonGatewayServer
logger.python.level = ${env:KALBUR_SPARK_LOG:-off}
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{HH:mm:ss} %p %c{1}: %m%n%ex
"""

# Under cron's C locale, Java cannot open a file with a Turkish letter in its name.
SPARK_ENV = "export LC_ALL={locale}\n"


def install() -> None:
    """Put the jars and the settings into the installed pyspark."""
    home = Path(pyspark.__file__).parent
    for coordinates, checksum in JARS.items():
        _fetch(coordinates, checksum, home / "jars")
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**30
    settings = {
        "spark-defaults.conf": SPARK_DEFAULTS.format(python=sys.executable, heap_gb=max(2, min(memory_gb // 4, 16))),
        "log4j2.properties": LOG4J,
        "spark-env.sh": SPARK_ENV.format(locale="en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"),
    }
    (home / "conf").mkdir(exist_ok=True)
    for name, content in settings.items():
        (home / "conf" / name).write_text(content, encoding="utf-8")


def _fetch(coordinates: str, checksum: str, folder: Path) -> None:
    group, artifact, version = coordinates.split(":")
    jar = folder / f"{artifact}-{version}.jar"
    if jar.exists() and hashlib.sha256(jar.read_bytes()).hexdigest() == checksum:
        return
    url = f"{MAVEN}/{group.replace('.', '/')}/{artifact}/{version}/{jar.name}"
    try:
        with urllib.request.urlopen(url, timeout=300) as response:
            content = response.read()
    except OSError as error:
        raise KalburError(f"Cannot download {coordinates}: {error}. Set KALBUR_MAVEN to a Maven mirror.") from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise KalburError(f"The download of {coordinates} is damaged. Try again, or set KALBUR_MAVEN to a mirror.")
    jar.write_bytes(content)
