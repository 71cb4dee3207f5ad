"""Keeping automatic knowledge honest: its gates, pairs, disputes, audit, skills on trial and judges."""
