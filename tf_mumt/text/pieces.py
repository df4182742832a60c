"""The pieces that every vocabulary reserves, with the same ids in all of them."""

PAD = 0
UNKNOWN = 1
END = 2  # also the decoder's first input
MASK = 3
FIRST_PLACEHOLDER = 4
# Private-use characters that stand in for numbers, addresses and the like while a sentence is translated.
PLACEHOLDERS = tuple(chr(0xE000 + index) for index in range(16))
RESERVED = FIRST_PLACEHOLDER + len(PLACEHOLDERS)
# After the placeholder of a 1, 2, 3 or 4, so that words can agree with it. They are variation selectors, which
# make one token with what they follow. Text for a vocabulary that lacks them gets none.
NUMBER_MARKS = {str(number): chr(0xFE09 + number) for number in range(1, 5)}
NUMBER_MARK = f"[{''.join(NUMBER_MARKS.values())}]"
