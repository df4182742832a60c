import random
import re

from tf_mumt.smt.induction.spelling_changes import SpellingChanges, WordTrie

CYRILLIC = str.maketrans("abcehiklmnoprstu", "абцехиклмнопрсту")


def changed(word):
    """K softens before e and i, a first o gains a letter, h is lost, and the script is another."""
    return re.sub("^o", "uo", re.sub("k(?=[ei])", "c", word)).replace("h", "").translate(CYRILLIC)


def test_changes_that_depend_on_context_are_learnt_across_scripts_and_among_wrong_pairs():
    rng = random.Random(1)
    words = sorted(
        {
            rng.choice(["", "o"]) + "".join(rng.choice("bhkklmnprst") + rng.choice("aeiou") for _ in range(3))
            for _ in range(900)
        }
    )
    rng.shuffle(words)
    taught, wrong, new = words[:500], words[500:700], words[700:]
    changes = SpellingChanges(taught + wrong, [*map(changed, taught), *map(changed, wrong[::-1])])
    assert changes.regular[:500].mean() > 0.95 and changes.regular[500:].mean() < 0.15

    attested = [changed(word) for word in new[:50]]
    found = changes.respell(new, WordTrie(attested), 10)
    assert sum(best == changed(word) for best, word in zip(found.best, new, strict=True)) > 0.9 * len(new)
    assert sum(row in found.attested[row] for row in range(50)) >= 48
