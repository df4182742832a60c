"""Between a language's own writing and the one spelling that the engines know. It goes around all other steps.

"cha3t" 1,500 ::        `letters` and `figures` read the source, by its orthography
"chaꬳt" 1.500 ꛳         the engines and every rule between see a word, a number and a stop
„Katze“ 1.500.          `quotations` and `letters` write the target's
"""
