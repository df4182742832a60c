import pytest
import tensorflow as tf

from tf_mumt.export.saved_model.memory import MemoryGraph
from tf_mumt.export.saved_model.ops import linked_ops
from tf_mumt.runs.translation_memory import Correction, TranslationMemory

MEMORY = TranslationMemory(
    [
        Correction("en", "de", "A café opens.", "Ein altes Café."),
        Correction("fr", "de", "A café opens.", "Ein Café  öffnet."),
        Correction("en", "de", "Yes. We go.", "Ja, los."),
        Correction("en", "de", "Two\nlines", "Zwei Zeilen"),
        Correction("en", "fr", "A dog runs.", "Un chien court."),
    ]
)


@pytest.fixture(scope="module")
def translate():
    memory = MemoryGraph(MEMORY, ("en", "fr", "de"))

    def shout(text, target):
        return tf.strings.upper(text), tf.zeros_like(text, tf.float32)

    strings = tf.TensorSpec([None], tf.string)
    return tf.function(
        lambda *request: memory.around(shout, *request), autograph=False
    ).get_concrete_function(strings, strings)


def test_a_server_gives_back_remembered_texts_lines_and_sentences(translate):
    wanted = {
        "A cafe\u0301  opens.\u200e": "Ein Café  öffnet.",
        "": "",
        "  Two \nlines\n": "  Zwei Zeilen\n",
        "A dog runs.\n\tYes. We go.\r\n\nEnd": "A DOG RUNS.\n\tJa, los.\r\n\nEND",
        "A dog runs. A café opens. A café opens. The end.": "A DOG RUNS. Ein Café  öffnet. Ein Café  öffnet. THE END.",
        "A dog runs.": "A DOG RUNS.",
    }
    found = translate(tf.constant(list(wanted)), tf.constant(["DE"] * len(wanted)))[0]
    assert [text.decode() for text in found.numpy()] == list(wanted.values())
    assert translate(tf.constant(["A dog runs."]), tf.constant(["fr"]))[0].numpy() == [b"Un chien court."]
    assert not len(translate(*[tf.constant([], tf.string)] * 2)[0])


def test_a_server_links_the_memorys_ops(translate):
    graph = translate.graph.as_graph_def()
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    assert {node.op for node in nodes} <= linked_ops()
