"""The downloader and the demo's grammar."""
