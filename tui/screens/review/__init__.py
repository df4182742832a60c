"""The screen that steps through a review sheet, and its parts."""
