"""The numbers of a search. They need no TensorFlow."""

BANNED = -1e9
LONGEST_PERIOD = 16
# By period: for how many steps the output may repeat at that distance.
LONGEST_STREAKS = tuple(max(2 * period - 1, 2) for period in range(1, LONGEST_PERIOD + 1))
# A translation has at most this many pieces for each of its source's, and this many more.
LENGTH_RATIO, LENGTH_MARGIN = 2, 8
# Dropping finished sentences copies all that the others hold, so it waits until this share is finished.
IDLE_SHARE = 0.15
