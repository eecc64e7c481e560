"""A Lambda whose arithmetic the launcher translates can be loaded by another script of the program."""


def test_a_sibling_script_loads_a_lambda_with_arithmetic(run, tmp_path):
    (tmp_path / "train.py").write_text(
        "from tensorflow import keras\n"
        "model = keras.Sequential([keras.layers.Lambda(lambda x: x / 127.5 - 1, input_shape=(1,))])\n"
        "with open('model.json', 'w') as file:\n"
        "    file.write(model.to_json())\n"
    )
    (tmp_path / "drive.py").write_text(
        "import numpy\n"
        "from tensorflow import keras\n"
        "with open('model.json') as file:\n"
        "    print(keras.models.model_from_json(file.read()).predict(numpy.array([[255.0], [0.0]])).tolist())\n"
    )
    assert run("train.py").returncode == 0
    process = run("drive.py")
    assert process.stdout == "[[1.0], [-1.0]]\n", process.stderr
