"""The audit's limits. docs/audit.md states them."""

MAX_EXCERPTS = 25  # rows whose text one finding shows
MAX_EXCERPT_CHARACTERS = 1_500  # of one field
MAX_FOLDER_DEPTH = 4
MAX_FILES = 5_000

ALIGNED_WHOLE = 1_300  # rows. A longer translation is lined up in pieces.
ALIGNED_AT_ONCE = 700  # rows of such a piece
TRACED_DISTANCE = 100  # rows around it. A text that moved farther is reported without its source.
MAX_LOST_ROWS = 700  # by which that distance grows where the files differ in length
MAX_COMPARED_CHARACTERS = 1_500  # of one text, in lining rows up
