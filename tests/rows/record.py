"""Record TF 1.15's answers to the rows of the named files. Run it with TF 1.15's interpreter.

Rows that have an answer keep it; `--all` asks again.
"""

import json
import os
import sys

import evaluate


def answer(tf, name, row):
    with tf.Graph().as_default():
        facts, stage = {}, "build"
        try:
            facts, fetches, feeds = evaluate.build(tf, name, row)
            stage = "run"
            facts.update(evaluate.run(tf, row, fetches, feeds))
        except Exception as error:
            facts["error"] = [stage, type(error).__name__]
            print(f"{row}\n    {stage}: {type(error).__name__}: {str(error).splitlines()[0][:160]}")
    return dict(row=row, **facts)


def main():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import tensorflow as tf

    assert tf.__file__ and tf.VERSION == "1.15.5" and "tf1compat" not in sys.modules
    tf.logging.set_verbosity(tf.logging.ERROR)
    for name in (word for word in sys.argv[1:] if word != "--all"):
        path = os.path.join(evaluate.FOLDER, name + ".jsonl")
        known = {}
        if os.path.exists(path) and "--all" not in sys.argv:
            with open(path) as file:
                known = {record["row"]: record for record in map(json.loads, file)}
        records = [known.get(row) or answer(tf, name, row) for row in evaluate.read_rows(name)]
        with open(path, "w") as file:
            file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


if __name__ == "__main__":
    main()
