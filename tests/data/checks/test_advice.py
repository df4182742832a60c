from tf_mumt.data.checks import advice
from tf_mumt.smt import links, system


def pairs(count, start=0):
    rows = (
        f"The old dog walks {at} miles.\tLe vieux chien fait {at} lieues.\n"
        for at in range(start, start + count)
    )
    return "en\tfr\n" + "".join(rows)


def test_the_advice_names_what_this_data_lacks(inspect):
    files = {"a.tsv": pairs(600), "de": "Ein Hund."}
    said = inspect(files, ["en", "fr", "de"], parallel="a.tsv", monolingual={"de": "de"}).advice
    starts = [
        "There are no sentence pairs for de.",
        "If en or fr is a close relative of de",
        "More pairs are likely to help most (en:fr has 600)",
        "The pairs of en:fr are under 350,000 characters.",
        "There is no word list for en, fr, de.",
        "There is no text in en, fr beyond the pairs.",
        "There are under 50 validation pairs.",
    ]
    assert [text[: len(start)] for text, start in zip(said, starts, strict=True)] == starts


def test_what_is_there_is_not_asked_for(inspect):
    found = inspect({"a.tsv": pairs(6000), "v.tsv": pairs(50, 6000)}, parallel="a.tsv", validation="v.tsv")
    [said] = found.to_json()["advice"]
    assert said.startswith("More pairs are likely to help most (en:fr has 6,000)")


def test_its_thresholds_are_those_of_the_phrase_based_translator():
    assert (advice.AMPLE_CHARACTERS, advice.LEAST_TUNING_PAIRS) == (
        links.AMPLE_CHARACTERS,
        system.LEAST_TUNING_PAIRS,
    )
