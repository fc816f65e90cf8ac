"""Finding what is alike, quickly and roughly. It nominates, and never decides."""
