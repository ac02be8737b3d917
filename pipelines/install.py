"""Fetches Spark's jars, and fits out the Spark inside this Python environment so that a bare `spark-submit` works.

Under `spark-submit` the JVM is up before any Python runs, so jars, heap and logging cannot be set by the job.
"""

import hashlib
import os
import re
import subprocess
import sys
import urllib.request
from http.client import HTTPException
from pathlib import Path

import pyspark

from kalbur.errors import InputError, KalburError

MAVEN = os.environ.get("KALBUR_MAVEN", "https://repo1.maven.org/maven2")

# Spark NLP's other dependencies (TensorFlow, ONNX Runtime, cloud SDKs) serve only its pretrained annotators.
JARS = {
    "io.delta:delta-spark_2.12:3.3.3": "4912bf902a1c453aba3bd838ff212dedd357155212f9bb37a6b47d97f2827ebc",
    "io.delta:delta-storage:3.3.3": "45ad193053fd30cebe6d9ab1889873cde39b223a0f210e00ebee8b6642476901",
    "com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3": "f601b0b434ef80d6596bf4a95bfb1b3ba2c1893f40734d6f5af302d1332f584a",
    "com.typesafe:config:1.4.2": "0076c249b4387d8369146528fd5dacb3efba098dc02ecf9ac81debdfc2e12fd5",
}
# The SDK's modules that hadoop-aws loads are 6 MB; its usual bundle is over 250.
S3_JARS = {
    "org.apache.hadoop:hadoop-aws:3.3.4": "53f9ae03c681a30a50aa17524bd9790ab596b28481858e54efd989a826ed3a4a",
    "com.amazonaws:aws-java-sdk-core:1.12.797": "75c70d4a7a5b6f3ee3f1fc86b1c7f91106acba4769744791fa4159c4c35bfebc",
    "com.amazonaws:aws-java-sdk-dynamodb:1.12.797": "e1659b0d9bf7888d0d2c720c59f3cde70eb238c4d05227bbf78c727e00d6caaf",
    "com.amazonaws:aws-java-sdk-kms:1.12.797": "b74486c30294cd34062aa9acef627320df6ef5d61c2bd090b01e4de1f675f04a",
    "com.amazonaws:aws-java-sdk-s3:1.12.797": "322f60899f4f0ea16e94d2d2a8c2f059cc2e0204e11f1f26654e08cf2df590e7",
    "com.amazonaws:aws-java-sdk-sts:1.12.797": "b933a68c629a30ac02a6dd08263adbc3fc2cf9f416f0eae2ae465af4d0b28bc3",
}

# The optimising compiler waits for about twenty times the usual number of calls. It still reaches the loops over rows
# at once, but leaves Spark's planner alone, which took it a third of a small night's CPU time.
JAVA_OPTIONS = (
    "-XX:+UseParallelGC -XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=12000 "
    "-XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=400000"
)
SPARK_DEFAULTS = """\
spark.pyspark.python {python}
spark.driver.memory {heap_gb}g
spark.driver.maxResultSize 0
spark.driver.extraJavaOptions {java_options}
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


def install(s3: bool) -> Path:
    """Put the jars and the settings into the installed pyspark, and return its folder."""
    _check_java()
    home = Path(pyspark.__file__).parent
    fetch_jars(home / "jars", s3)
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**30
    heap_gb = max(2, min(memory_gb // 4, 16))
    settings = {
        "spark-defaults.conf": SPARK_DEFAULTS.format(python=sys.executable, heap_gb=heap_gb, java_options=JAVA_OPTIONS),
        "log4j2.properties": LOG4J,
        "spark-env.sh": SPARK_ENV.format(locale="en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"),
    }
    (home / "conf").mkdir(exist_ok=True)
    for name, content in settings.items():
        (home / "conf" / name).write_text(content, encoding="utf-8")
    return home


def fetch_jars(folder: Path, s3: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for coordinates, checksum in (JARS | S3_JARS if s3 else JARS).items():
        _fetch(coordinates, checksum, folder)


def _check_java() -> None:
    """Spark 3.5's Arrow fails on Java 21 and later, and only once a job is well under way."""
    java = Path(home, "bin", "java") if (home := os.environ.get("JAVA_HOME")) else "java"
    try:
        version = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    except OSError:
        version = ""
    if not re.search(r'version "(11|17)[."]', version):
        raise InputError(
            "Kalbur needs Java 17: run `sudo apt install openjdk-17-jre-headless` "
            "(macOS: `brew install --cask temurin@17`), and set JAVA_HOME if you have several."
        )


def _fetch(coordinates: str, checksum: str, folder: Path) -> None:
    group, artifact, version = coordinates.split(":")
    jar = folder / f"{artifact}-{version}.jar"
    if jar.exists() and hashlib.sha256(jar.read_bytes()).hexdigest() == checksum:
        return
    url = f"{MAVEN.rstrip('/')}/{group.replace('.', '/')}/{artifact}/{version}/{jar.name}"
    try:
        with urllib.request.urlopen(url, timeout=300) as response:
            content = response.read()
    except (OSError, HTTPException, ValueError) as error:
        raise KalburError(
            f"Cannot download {url} ({error}). Set KALBUR_MAVEN to a Maven mirror with no login."
        ) from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise KalburError(f"The download of {coordinates} is damaged. Try again, or set KALBUR_MAVEN to a mirror.")
    jar.write_bytes(content)
