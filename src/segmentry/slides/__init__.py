"""slides.pptx. It is made of report.json alone, in the report's words, so it has passed the same gate."""
