"""What the methods share: neighbour search, voting, the simplex solver and metrics."""
