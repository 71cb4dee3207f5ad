"""What every other folder stands on. The hook imports parts of it, so this file imports nothing."""
