"""The wiki: the librarian that files claims on pages, their rendering, and the gardener. See docs/explanation/wiki.md."""
