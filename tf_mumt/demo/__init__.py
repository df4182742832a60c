"""The demo's synthetic corpus."""
