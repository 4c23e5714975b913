"""The bounds and defaults of a request."""

MAX_TEXT_LENGTH = 1_000
MAX_BATCH_TEXTS = 1_000

# How many places an answer has.
SINGLE_LIMIT = 5
BATCH_LIMIT = 1
MAX_LIMIT = 50
MAX_DEBUG_CANDIDATES = 20

# JSON can spend 12 bytes on one character, and every request within the limits above must fit.
MAX_BODY_BYTES = 64 * 1024
MAX_BATCH_BODY_BYTES = 12 * 1024 * 1024
