"""All that depends on the platform: paths, files, locks, processes and git."""
