"""VocabularyProcessor numbers words as TF 1.15 does, and their pickles pass both ways."""

import subprocess
from pathlib import Path

import numpy as np

import tf1compat as tf

preprocessing = tf.contrib.learn.preprocessing
DOCUMENTS = ["a b b Foo's c-d", "b a XMLHttp 3.5 c-d"]
# Saved by TF 1.15, from VocabularyProcessor(4, 1).fit(DOCUMENTS).
TF_PICKLE = Path(__file__).parent / "data" / "vocabulary.pickle"


def rows(found):
    return np.array(list(found)).tolist()


def test_words_are_numbered_in_order_of_appearance():
    processor = preprocessing.VocabularyProcessor(4)
    assert rows(processor.fit_transform(["z b b", "c"])) == [[1, 2, 2, 0], [3, 0, 0, 0]]
    assert list(processor.reverse([[1, 2, 0]])) == ["z b <UNK>"]


def test_trimmed_vocabulary_is_the_one_that_tensorflow_saved():
    ours, theirs = (
        preprocessing.VocabularyProcessor(4, 1).fit(DOCUMENTS),
        preprocessing.VocabularyProcessor.restore(TF_PICKLE),
    )
    assert vars(ours.vocabulary_) == vars(theirs.vocabulary_)
    assert rows(theirs.transform(DOCUMENTS)) == [[2, 1, 1, 0], [1, 2, 0, 0]]


def test_tensorflow_restores_what_we_save(tmp_path, tf115_python):
    preprocessing.VocabularyProcessor(2).fit(["x y"]).save(tmp_path / "saved")
    code = "import pickle; print(*pickle.load(open('saved', 'rb')).transform(['y x']))"
    assert subprocess.check_output([tf115_python, "-c", code], cwd=tmp_path, text=True).endswith("[2 1]\n")


def test_bytes_and_categories():
    assert rows(preprocessing.ByteProcessor(4).transform(["aé", "abcdef"])) == [[97, 195, 169, 0], [97, 98, 99, 100]]
    table = [["0"], [1], [float("nan")], ["C"], ["C"], [1]]
    assert rows(preprocessing.CategoricalProcessor().fit_transform(table)) == [[1], [2], [0], [3], [3], [2]]
