"""Review sheets: drafts for a person to correct in a spreadsheet, and their corrections read back."""
