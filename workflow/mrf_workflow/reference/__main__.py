"""Compare a run of a study with the committed reference, or make it that study's reference."""

import argparse
import sys
from pathlib import Path

from mrf.errors import InputError
from mrf_workflow.reference.compare import compare
from mrf_workflow.reference.publish import publish
from mrf_workflow.shared.planning.provenance import ROOT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["compare", "publish"])
    parser.add_argument("run", type=Path, help="a run's folder, such as results/paper")
    arguments = parser.parse_args()
    try:
        if arguments.action == "publish":
            print(publish(arguments.run, ROOT))
            return 0
        table = compare(arguments.run, ROOT / "results/reference")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    print(table.to_string(index=False))
    print(", ".join(f"{status}: {count}" for status, count in table.status.value_counts().items()))
    return int((table.status != "agrees").any())


if __name__ == "__main__":
    sys.exit(main())
