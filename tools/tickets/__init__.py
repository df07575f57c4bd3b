"""The employee's own tickets, in whichever system keeps them."""
