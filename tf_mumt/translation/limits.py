"""What one request may ask. The graph enforces the sizes; `Translator` cuts its work into requests that fit."""

DEFAULT_BEAM = 4
WIDEST_BEAM = 16
DEFAULT_BATCH_SIZE = 64

TEXT_BYTES = 65_536
REQUEST_BYTES = 32 * TEXT_BYTES
REQUEST_TEXTS = 4_096
