"""`xbench schema`: a JSON Schema of experiment files."""

import argparse


def main(argv: list[str]) -> int:
    argparse.ArgumentParser(
        "xbench schema", description="Print a JSON Schema of experiment files. `xbench new` sets it up for editors."
    ).parse_args(argv)
    from xbench.config.json_schema import experiment_schema

    print(experiment_schema(), end="")
    return 0
