"""The release, as exports and `--version` state it."""

VERSION = "3.1.0"
