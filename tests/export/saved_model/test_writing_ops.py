import tensorflow as tf

from tests.formatting.written import BY_TAG, COPIED, orthographies
from tests.text.samples import FRAGMENTS
from tf_mumt.export.saved_model.text_ops.operations import TensorFlowTextOperations
from tf_mumt.export.saved_model.text_ops.writing import Writing


def test_the_graph_reads_and_writes_every_orthography_as_python_does():
    own, tags = orthographies(), list(BY_TAG)
    writing = Writing(TensorFlowTextOperations(), own)
    strings, index = tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.int32)

    @tf.function(input_signature=[strings, index, index], autograph=False)
    def in_ops(texts, source, target):
        targets = tf.fill(tf.shape(texts), target)
        read = writing.read(texts, source, targets)
        return read, writing.write(read[:, None], targets)[:, 0]

    every = [text for _, _, text, _ in COPIED] + [f"a3 {each} 1,500\n'b'" for each in FRAGMENTS]
    for texts in (every, [], [""]):
        for source, to in {(None, "de"), (None, "qaa"), *(case[:2] for case in COPIED)}:
            found = in_ops(
                tf.constant(texts, tf.string), tags.index(source) if source else -1, tags.index(to)
            )
            read, written = ([text.decode() for text in each.numpy()] for each in found)
            assert read == own.to_translate(texts, source, to) and written == own.written(read, to)
