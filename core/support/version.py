"""The release, as exports and `--version` state it."""

VERSION = "3.2.0"
