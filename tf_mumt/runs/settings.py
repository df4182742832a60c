"""A run's own config."""

from tf_mumt.config.loading import dump_config, load_config
from tf_mumt.config.settings import Config
from tf_mumt.files.atomic import write_json, write_text
from tf_mumt.runs.folder import RUN_FORMAT, RunFolder
from tf_mumt.runs.migrate.config import upgraded_config


def read_config(run: RunFolder) -> Config:
    return upgraded_config(load_config(run.config), run.read_json(run.marker)["format"])


def write_config(run: RunFolder, config: Config) -> None:
    write_text(run.config, dump_config(config))
    write_json(run.marker, run.read_json(run.marker) | {"format": RUN_FORMAT})
