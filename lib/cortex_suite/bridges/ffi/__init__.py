"""Foreign function interfaces: what one language exports, joined to what another imports."""
