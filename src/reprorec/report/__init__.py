"""From measurements to tables, figures, verdicts and the page."""
