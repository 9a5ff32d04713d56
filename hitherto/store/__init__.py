"""All SQL but that of search, in a module for each table."""

from hitherto.store.db import Store as Store
