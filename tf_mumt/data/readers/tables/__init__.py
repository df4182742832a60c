"""Rows and columns: delimited text and spreadsheets."""
