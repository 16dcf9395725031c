"""Claims, rules, trials and verdicts. Plain data goes in and comes out."""
