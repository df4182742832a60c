"""What a request may ask. The graph enforces the sizes; `Translator` cuts its work into requests that fit."""

DEFAULT_BEAM = 4
WIDEST_BEAM = 16
DEFAULT_BATCH_SIZE = 64
COLDEST, HOTTEST = 0.001, 100.0  # temperatures of sampling

TEXT_BYTES = 65_536
REQUEST_BYTES = 32 * TEXT_BYTES
REQUEST_TEXTS = 4_096
