"""The wiki: claims filed on pages, and rendered to Markdown. docs/explanation/wiki.md explains it."""
