"""Redis and SQLite, behind `store.Store`."""
