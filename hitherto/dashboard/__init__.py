"""Pages in which people see and correct their memory. The markup is in templates/dashboard."""
