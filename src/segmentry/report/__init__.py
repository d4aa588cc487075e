"""The HTML report and the index page."""
