"""Answers queries in a local Spark, one line of JSON each. It runs in a Python that has pyspark, and not Coppice."""

import json
import os
import sys
import tempfile

from pyspark.sql import SparkSession

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Java writes there too
with tempfile.TemporaryDirectory() as folder:
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # each query runs only once
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": folder,
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for line in sys.stdin:
        asked = json.loads(line)
        try:
            with open(path := os.path.join(folder, "rows.json"), "w") as file:
                file.writelines(json.dumps(dict(enumerate(row))) + "\n" for row in asked["rows"])
            texts = spark.read.schema(", ".join(f"`{at}` STRING" for at in range(len(asked["names"])))).json(path)
            typed = texts.selectExpr(*(f"CAST(`{at}` AS {type})" for at, type in enumerate(asked["types"])))
            typed.toDF(*asked["names"]).createOrReplaceTempView("data")
            # For a huge query, Spark would write one Java method, find it too long, and start again.
            spark.conf.set("spark.sql.codegen.wholeStage", len(asked["query"]) < 100_000)
            result = spark.sql(asked["query"])
            answer = {"names": result.columns, "rows": [list(row) for row in result.collect()]}
        except Exception as error:
            answer = {"error": str(error)[:2000]}
        print(json.dumps(answer, default=str), file=answers, flush=True)
    spark.stop()
