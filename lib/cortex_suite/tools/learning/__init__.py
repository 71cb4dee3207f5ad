"""The tools and commands of knowledge that arrives on its own: capture, disputes, upkeep and proof."""
