"""`mumt check`: reads a config's corpora and reports on them."""

import argparse
import json

from tf_mumt.cli.terminal import show
from tf_mumt.config.loading import load_config
from tf_mumt.data.inspection import inspect_corpora


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="a YAML file, or the name of a recipe")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: argparse.Namespace) -> None:
    inspection = inspect_corpora(load_config(arguments.config, arguments.set))
    report = json.dumps(inspection.to_json(), indent=1) if arguments.json else inspection.describe()
    show(report)
