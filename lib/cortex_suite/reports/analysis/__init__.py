"""`cortex analyze`: findings in six categories, each a module, and the grade that they add up to."""
