"""The numbers that the searches in ops and in NumPy share."""

BANNED = -1e9
LONGEST_PERIOD = 16
# By period: for how many steps the output may repeat at that distance.
LONGEST_STREAKS = tuple(max(2 * period - 1, 2) for period in range(1, LONGEST_PERIOD + 1))
# A translation has at most this many pieces for each of its source's, and this many more.
LENGTH_RATIO, LENGTH_MARGIN = 2, 8
