"""Show that two clean runs, in very different surroundings, give the same bytes.

Usage: python scripts/same_bytes.py [EXPERIMENT ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sandbox import Sandbox, meddling_environment, selection


def main():
    changes = selection(sys.argv[1:])
    with TemporaryDirectory() as scratch:
        plain = Sandbox(Path(scratch, "plain"), changes)
        other = Sandbox(
            Path(scratch, "un café", "run"),
            changes | {"shards": 3, "resources": {"threads": 2}},
            environment=meddling_environment(Path(scratch, "home")),
        )
        plain.run(cores=1)
        other.run(cores=4)
        first, second = plain.checksums(), other.checksums()
    if different := sorted(file for file in first | second if first.get(file) != second.get(file)):
        sys.exit("These files differ:\n" + "\n".join(different))
    print(f"All {len(first)} files have the same bytes.")


if __name__ == "__main__":
    main()
