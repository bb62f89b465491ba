"""All tables, charts and HTML files."""
