"""People, templates and the audit trail in SQLite."""
