"""The dark and the light theme."""

from textual.theme import Theme

# Colours for the curves of a chart, which any theme has.
SERIES = ("$text-primary", "$text-accent", "$text-success", "$text-secondary", "$text-error", "$foreground")

DARK = Theme(
    name="mumt-dark",
    primary="#6cb6ff",
    secondary="#c59cff",
    accent="#ffb454",
    success="#6fd6a0",
    warning="#f0c75e",
    error="#ff7b86",
    foreground="#d9dfea",
    background="#11151d",
    surface="#1c2330",
    panel="#232c3c",
)
LIGHT = Theme(
    name="mumt-light",
    dark=False,
    primary="#1f66c1",
    secondary="#7c46c9",
    accent="#b85c00",
    success="#18794e",
    warning="#946800",
    error="#c62a3c",
    foreground="#222a38",
    background="#fbfaf7",
    surface="#eceae4",
    panel="#e2e0d9",
)
for _theme in (DARK, LIGHT):  # Textual would tint these for text
    for _name in ("primary", "secondary", "accent", "success", "warning", "error"):
        _theme.variables[f"text-{_name}"] = getattr(_theme, _name)
