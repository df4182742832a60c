"""The `mumt` process."""

import gc

# Imports, traces and screens make objects that last. At Python's own rate, collecting takes a tenth of their time.
OBJECTS_A_COLLECTION = 50_000


def run() -> int:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    from tf_mumt.cli.main import main

    return main()


if __name__ == "__main__":
    raise SystemExit(run())
