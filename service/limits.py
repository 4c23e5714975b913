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
# A batch of the most texts, each with every option, has about 18,000.
MAX_JSON_VALUES = 32_000
MAX_HEAD_BYTES = 64 * 1024

# What one worker takes on before it answers 503.
MAX_QUEUED_SINGLES = 256
MAX_QUEUED_BATCHES = 16
MAX_HELD_BODY_BYTES = 128 * 1024 * 1024
MAX_CONNECTIONS = 4_096
RETRY_AFTER_SECONDS = 1

# A client must finish its request in this time, or else send this much of it in each such time.
SENDING_SECONDS = 10
LEAST_BYTES_SENT = 80 * 1024
# How long a client may leave an answer unread.
READING_SECONDS = 60
