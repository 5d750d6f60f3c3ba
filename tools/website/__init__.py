"""Build the course as static pages."""
