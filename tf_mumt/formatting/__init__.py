"""What goes around an engine and comes back: markup, case and names.

    a <b>red</b> car     `extraction` takes the markup out, and `nesting` finds its pairs
    a red car            `casing` makes capitals plain, and `names` hides names from a network
    une voiture rouge    `origins` follows the engine's links: "rouge" comes from "red"
    une voiture <b>rouge</b>     `placement` puts each pair around what its words became

The steps are written once, in `operations`, and run in NumPy or as ops in a SavedModel. So they have no loop over
texts: they work on all of a request at once, in flat arrays. In their examples, `ops` is NumPy's `TEXT`.
"""
