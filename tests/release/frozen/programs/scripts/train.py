"""The same as `pixo train`."""

import sys

from pixo_ai.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
