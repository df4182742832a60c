"""What the files of a folder seem to be, before there is a config."""
