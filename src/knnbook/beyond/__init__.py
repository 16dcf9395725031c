"""Our own methods, which none of the papers proposes."""
